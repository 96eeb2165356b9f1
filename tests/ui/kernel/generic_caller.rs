use omp::prelude::*;

#[target]
fn count<T: PartialEq>(values: &[T], wanted: &T) -> usize {
    let mut count = 0;
    #[parallel_for(reduction(+: count))]
    for value in values {
        count += usize::from(value == wanted);
    }
    count
}

fn count_first<T: PartialEq>(values: &[T]) -> usize {
    count(values, &values[0])
}

fn main() {
    count(&[String::new()], &String::new());
}
