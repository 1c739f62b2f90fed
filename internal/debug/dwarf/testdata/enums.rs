// gdb: ptype enums::Shape
// gdb: print enums::TABLE
#![no_std]

extern "C" {
    fn stop();
    fn opaque(x: i64) -> i64;
}

#[derive(Clone, Copy)]
pub enum Shape {
    Dot,
    Circle(f32),
    Box { width: u8, height: i64 },
}

#[derive(Clone, Copy)]
pub enum Side {
    Left,
    Right,
}

pub struct Wrapper<T>(T, Side);

#[no_mangle]
pub static TABLE: [u16; 3] = [1, 2, 3];

fn hide(x: i64) -> i64 {
    unsafe { opaque(x) }
}

impl Shape {
    #[inline(always)]
    fn area(self, live_scale: i64) -> i64 {
        let area = match self {
            Shape::Dot => 0,
            Shape::Circle(_) => 3,
            Shape::Box { width, height } => width as i64 * height,
        };
        unsafe { stop() };
        hide(area) * live_scale
    }
}

#[inline(never)]
fn choices(live_seed: i64) -> i64 {
    let some = Some(live_seed as u32);
    let none: Option<char> = None;
    let niche = Some(Side::Right);
    let pair = (live_seed, 'x');
    let text = "words";
    let wrapped = Wrapper(2.5f64, Side::Left);
    let pair = pair.0 + 1;
    unsafe { stop() };
    hide(pair) * live_seed
}

#[no_mangle]
pub extern "C" fn main() -> i32 {
    let first = Shape::Box { width: 2, height: hide(21) }.area(hide(2));
    let second = Shape::Circle(1.5).area(hide(3)) + Shape::Dot.area(hide(4));
    (choices(first + second) == 0) as i32
}
