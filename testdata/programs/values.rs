// Rust has no fixed ABI, so its values are found by their locations alone.
use std::hint::black_box;

#[derive(Clone, Copy)]
enum Mode {
    Fast,
    Safe,
}

#[inline(never)]
#[no_mangle]
fn greet(name: &str, times: u8, loud: bool) -> &str {
    black_box((times, loud));
    &name[1..]
}

#[inline(never)]
#[no_mangle]
fn scale(mode: Mode, maybe: Option<i32>, by: f64, offset: i64) -> f64 {
    black_box((mode, maybe));
    by * offset as f64
}

#[inline(never)]
#[no_mangle]
fn join(head: String, tail: &String, times: &usize) -> String {
    head + &tail.repeat(*times)
}

#[inline(never)]
fn apply(to: i32, action: impl Fn(i32) -> i32) -> i32 {
    action(to)
}

fn main() {
    black_box(Mode::Fast);
    black_box(greet(black_box(&"hello"[..4]), black_box(3), black_box(true)));
    black_box(scale(black_box(Mode::Safe), black_box(None), black_box(0.5), black_box(-7)));
    black_box(join("ab".into(), &"c".into(), &2));
    black_box(apply(black_box(-2), i32::abs));
}
