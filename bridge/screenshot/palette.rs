//! Defines the colours of a dark terminal.

use pane_parser::{Colour, Style};

pub type Rgb = [u8; 3];

pub const BACKGROUND: Rgb = [0x16, 0x18, 0x1d];
const FOREGROUND: Rgb = [0xdc, 0xdf, 0xe4];
const BASIC_COLOURS: [u32; 16] = [
    0x3a3f4b, 0xe5534b, 0x57ab5a, 0xd4a72c, 0x539bf5, 0xb083f0, 0x39c5cf, 0xc5cad3, 0x768390,
    0xff7b72, 0x6bc46d, 0xeac55f, 0x79b8ff, 0xdcbdfb, 0x56d4dd, 0xffffff,
];
const DIM_ALPHA: u8 = 150;

/// Gives a cell's foreground and background colours.
pub fn colours(style: Style) -> (Rgb, Rgb) {
    let foreground = rgb(style.foreground).unwrap_or(FOREGROUND);
    let background = rgb(style.background).unwrap_or(BACKGROUND);
    let (foreground, background) =
        if style.inverse { (background, foreground) } else { (foreground, background) };
    (if style.dim { mix(background, foreground, DIM_ALPHA) } else { foreground }, background)
}

pub fn mix(under: Rgb, over: Rgb, alpha: u8) -> Rgb {
    let alpha = u32::from(alpha);
    let full = u32::from(u8::MAX);
    std::array::from_fn(|at| {
        ((u32::from(over[at]) * alpha + u32::from(under[at]) * (full - alpha)) / full) as u8
    })
}

/// Past the first sixteen, the palette is a cube of six steps a side, and then a ramp of greys.
fn rgb(colour: Colour) -> Option<Rgb> {
    let step = |level: u8| if level == 0 { 0 } else { 55 + 40 * level };
    Some(match colour {
        Colour::Default => return None,
        Colour::Rgb(red, green, blue) => [red, green, blue],
        Colour::Palette(index @ ..16) => {
            [16, 8, 0].map(|shift| (BASIC_COLOURS[usize::from(index)] >> shift) as u8)
        }
        Colour::Palette(index @ 16..232) => [36, 6, 1].map(|place| step((index - 16) / place % 6)),
        Colour::Palette(index) => [8 + 10 * (index - 232); 3],
    })
}
