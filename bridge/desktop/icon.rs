//! Draws the tray's icon, with the count on it. Most trays on Linux show no text.

const SIZE: usize = 44;
const SCALE: usize = 6;
const WAITING: [u8; 4] = [255, 0xd1, 0x38, 0x3d];
const IDLE: [u8; 4] = [255, 0x4c, 0x55, 0x66];
/// Each sign is five rows of three dots, an octal digit a row: the digits, a plus and a prompt.
const SIGNS: [u16; 12] = [
    0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717,
    0o02720, 0o42124,
];

pub fn draw(count: usize) -> ksni::Icon {
    let sign = SIGNS[if count == 0 { 11 } else { count.min(10) }];
    let pixel = |index: usize| {
        let (x, y) = (index % SIZE, index / SIZE);
        let column = x.wrapping_sub((SIZE - 3 * SCALE) / 2) / SCALE;
        let row = y.wrapping_sub((SIZE - 5 * SCALE) / 2) / SCALE;
        let distance = (2 * x + 1).abs_diff(SIZE).pow(2) + (2 * y + 1).abs_diff(SIZE).pow(2);
        match count {
            _ if column < 3 && row < 5 && sign >> (14 - 3 * row - column) & 1 == 1 => [255; 4],
            _ if distance > SIZE * SIZE => [0; 4],
            0 => IDLE,
            _ => WAITING,
        }
    };
    ksni::Icon {
        width: SIZE as i32,
        height: SIZE as i32,
        data: (0..SIZE * SIZE).flat_map(pixel).collect(),
    }
}
