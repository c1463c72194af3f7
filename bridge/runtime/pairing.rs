//! A one-use code, by which a person shows that they can see this terminal.

use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use rand::seq::IndexedRandom;

use crate::clock;

/// The characters of a code. Letters and digits that look alike are left out.
const LETTERS: &[u8] = b"ABCDEFGHJKMNPQRSTUVWXYZ23456789";
const CODE_LENGTH: usize = 10;
const LIFETIME_SECONDS: i64 = 600;
const MAX_GUESSES: usize = 5;

pub struct Pairing {
    code: String,
    expires: i64,
    guesses: usize,
}

impl Pairing {
    pub fn new() -> Self {
        let letter = |_| LETTERS.choose(&mut rand::rng()).map_or('A', |letter| char::from(*letter));
        Pairing {
            code: (0..CODE_LENGTH).map(letter).collect(),
            expires: clock::now().unix + LIFETIME_SECONDS,
            guesses: 0,
        }
    }

    pub fn instructions(&self, service: &str, start_link: Option<&str>) -> String {
        let line = format!(
            "{service} pairing code: {} (send it to the bot within 10 minutes; it works once)",
            self.code
        );
        let Some(link) = start_link.map(|link| format!("{link}{}", self.code)) else { return line };
        format!("{line}\nOr open {link}\n{}", qr_code(&link))
    }

    pub fn is_spent(&self) -> bool {
        clock::now().unix >= self.expires || self.guesses >= MAX_GUESSES
    }

    /// Checks the message's last word, so that `/start CODE` and a mention both work. A message
    /// counts as at most one guess.
    pub fn accepts(&mut self, message: &str) -> bool {
        let guess = message.split_whitespace().next_back().unwrap_or("");
        let is_right = !self.is_spent() && guess.eq_ignore_ascii_case(&self.code);
        self.guesses += usize::from(!is_right && guess.len() == CODE_LENGTH);
        is_right
    }
}

/// The code is drawn light on dark, because most terminals have a dark background.
pub fn qr_code(link: &str) -> String {
    let draw =
        |qr: QrCode| qr.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
    QrCode::new(link).map(draw).unwrap_or_default()
}
