//! Code that compiles, and that only lowering can tell has no kernel.

use omp::prelude::*;
use omp_front::witness::callee_of;
use omp_front::{Callee, Primitive};
use omp_ir::{Capabilities, ValidationError};
use omp_lower::*;

/// Lowers a function of one `u32` as a loop's body.
macro_rules! refusal {
    ($function:ident) => {
        refusal(callee_of($function::with_declare_target))
    };
}

fn refusal(callee: Callee) -> Unsupported {
    let Callee::Declared(body) = callee else { panic!("the function is marked") };
    let request = Request {
        name: "refused",
        body,
        axes: &[AxisType { ty: Primitive::Int { bits: 32, signed: false }, unit_step: true }],
        captures: &[],
        reductions: &[],
        user: None,
        teams: false,
        floats: FloatMode::Exact,
        variant: Variant {
            checks: Checks::All,
            short: true,
            small_axes: true,
            small_arrays: true,
            grid_size: GridSize::Full,
            thread_limit: MAX_THREADS,
        },
        assumptions: &Default::default(),
        capabilities: Capabilities { f64: false, ..Capabilities::FULL },
        library: |_, _, _| None,
    };
    lower(&request).expect_err("there is no kernel")
}

#[test]
fn recursion_that_no_constant_ends() {
    const LINE: u32 = line!() + 3;
    #[declare_target]
    fn even(n: u32) -> bool {
        n == 0 || odd(n - 1)
    }
    #[declare_target]
    fn odd(n: u32) -> bool {
        n != 0 && even(n - 1)
    }
    assert_eq!(
        refusal!(even).to_string(),
        format!(
            "`odd` calls itself, and no constant ends that within 100 calls; \
             pass it a constant depth to count down, or write it as a loop (at {}:{LINE})",
            file!()
        )
    );
}

#[test]
fn inlining_that_explodes() {
    #[declare_target]
    fn explode(n: u32) -> u32 {
        let f = |x: u32| x ^ n;
        let f = |x| f(f(f(f(f(f(f(f(f(f(f(f(x))))))))))));
        let f = |x| f(f(f(f(f(f(f(f(f(f(f(f(x))))))))))));
        let f = |x| f(f(f(f(f(f(f(f(f(f(f(f(x))))))))))));
        let f = |x| f(f(f(f(f(f(f(f(f(f(f(f(x))))))))))));
        let f = |x| f(f(f(f(f(f(f(f(f(f(f(f(x))))))))))));
        let f = |x| f(f(f(f(f(f(f(f(f(f(f(f(x))))))))))));
        f(f(f(f(f(f(f(f(f(f(f(f(n))))))))))))
    }
    assert!(matches!(refusal!(explode).cause, Cause::TooLarge(_)));
}

#[test]
fn a_huge_local_array() {
    #[declare_target]
    fn huge(n: u32) -> u8 {
        [0; 1 << 20][n as usize]
    }
    assert!(matches!(refusal!(huge).cause, Cause::LocalTooLarge { count: 0x10_0000, .. }));
}

#[test]
fn an_equality_that_only_the_host_has() {
    #[derive(Clone, Copy, DeviceCopy)]
    struct Angle(u32);
    impl PartialEq for Angle {
        fn eq(&self, other: &Self) -> bool {
            self.0 % 360 == other.0 % 360
        }
    }
    #[declare_target]
    fn is_right(n: u32) -> bool {
        Angle(n) == Angle(90)
    }
    assert!(
        matches!(refusal!(is_right).cause, Cause::Trait { name: "PartialEq", ty } if ty.ends_with("Angle"))
    );
}

#[test]
fn an_iterator_that_is_used_in_steps() {
    #[declare_target]
    fn in_steps(n: u32) -> u32 {
        let (mut items, mut found) = ((0..n).step_by(2), 0);
        while items.any(|item| item % 7 == 3) {
            found += 1;
        }
        found
    }
    assert!(refusal!(in_steps).to_string().contains("an iterator that has been partly used"));
}

#[test]
fn a_function_that_only_has_a_built_in_name() {
    fn min(a: u32, b: u32) -> u32 {
        a + b
    }
    #[declare_target]
    fn least(n: u32) -> u32 {
        min(n, 3)
    }
    assert!(matches!(refusal!(least).cause, Cause::OtherFunction(name) if name.ends_with("::min")));
}

#[test]
fn doubles_on_a_device_without_them() {
    #[declare_target]
    fn precise(n: u32) {
        assert!(f64::from(n) * 0.1 < 5.0);
    }
    assert_eq!(refusal!(precise).cause, Cause::Device(ValidationError::NeedsF64));
}
