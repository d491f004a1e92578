//! The time from source to executable for each shape of program, at a large size and at a tenth of
//! it. The throughput of the two should be about the same.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use flint_testsuite::shapes::SHAPES;
use flintc::{Compiler, Input};

fn compile_shapes(criterion: &mut Criterion) {
    for shape in SHAPES {
        let mut group = criterion.benchmark_group(shape.name);
        group.sample_size(10);
        for size in [shape.large / 10, shape.large] {
            let (source, _) = shape.program(size);
            let input = Input::Text { name: "shape.sml", text: source.as_bytes() };
            group.throughput(Throughput::Elements(size as u64));
            group.bench_function(BenchmarkId::from_parameter(size), |bencher| {
                bencher.iter(|| Compiler::new().compile(input).expect("a shape should compile"));
            });
        }
    }
}

criterion_group!(benches, compile_shapes);
criterion_main!(benches);
