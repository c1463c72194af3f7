//! Loads this machine's fonts. They are loaded for each picture, so that they take no memory in
//! between.

use std::collections::HashMap;

use fontdb::{Database, FaceInfo, ID, Style, Weight};
use swash::FontRef;
use swash::scale::image::Image;
use swash::scale::{Render, ScaleContext, Source, StrikeWith};

pub const CELL_WIDTH: usize = 12;
/// The font families to try first. The early ones have box-drawing characters that fill their cell,
/// and the last two draw Han characters in the Korean style.
const PREFERRED: [&str; 6] = [
    "DejaVu Sans Mono",
    "Menlo",
    "Liberation Mono",
    "Noto Sans Mono",
    "Noto Sans Mono CJK KR",
    "Apple SD Gothic Neo",
];
const BOLD_PIXELS: f32 = 0.5;

pub struct Fonts {
    pub cell_height: usize,
    pub baseline: usize,
    size: f32,
    database: Database,
    /// The font faces, in the order in which they are tried.
    faces: Vec<ID>,
    context: ScaleContext,
    /// The image and advance width of each glyph drawn so far, by character and boldness.
    glyphs: HashMap<(char, bool), Option<(Image, f32)>>,
}

impl Fonts {
    /// Gives `None` if this machine has no fixed-width font.
    pub fn load() -> Option<Self> {
        let mut database = Database::new();
        database.load_system_fonts();
        let mut faces: Vec<&FaceInfo> =
            database.faces().filter(|face| face.style == Style::Normal).collect();
        faces.sort_by_key(|face| {
            let rank =
                PREFERRED.iter().position(|name| face.families.iter().any(|(own, _)| own == name));
            (face.weight.0.abs_diff(Weight::NORMAL.0), rank.unwrap_or(usize::MAX), !face.monospaced)
        });
        let main = faces.first().filter(|face| face.monospaced)?.id;
        let (size, ascent, descent) = database.with_face_data(main, |data, index| {
            let font = FontRef::from_index(data, index as usize)?;
            let advance = font.glyph_metrics(&[]).scale(1.0).advance_width(font.charmap().map('M'));
            let size = CELL_WIDTH as f32 / Some(advance).filter(|advance| *advance > 0.0)?;
            let metrics = font.metrics(&[]).scale(size);
            Some((size, metrics.ascent, metrics.descent.abs()))
        })??;
        Some(Fonts {
            // The height is rounded down, so that box drawing meets that of the next row.
            cell_height: (ascent + descent) as usize,
            baseline: ascent as usize,
            size,
            faces: faces.iter().map(|face| face.id).collect(),
            database,
            context: ScaleContext::new(),
            glyphs: HashMap::new(),
        })
    }

    pub fn glyph(&mut self, character: char, is_bold: bool) -> Option<&(Image, f32)> {
        let Fonts { size, database, faces, context, glyphs, .. } = self;
        let mut render = |data: &[u8], index: u32| {
            let font = FontRef::from_index(data, index as usize)?;
            let glyph = Some(font.charmap().map(character)).filter(|glyph| *glyph != 0)?;
            let sources = [
                Source::ColorOutline(0),
                Source::ColorBitmap(StrikeWith::BestFit),
                Source::Outline,
            ];
            let mut scaler = context.builder(font).size(*size).build();
            let image = Render::new(&sources)
                .embolden(if is_bold { BOLD_PIXELS } else { 0.0 })
                .render(&mut scaler, glyph)?;
            Some((image, font.glyph_metrics(&[]).scale(*size).advance_width(glyph)))
        };
        let find = || faces.iter().find_map(|face| database.with_face_data(*face, &mut render)?);
        glyphs.entry((character, is_bold)).or_insert_with(find).as_ref()
    }
}
