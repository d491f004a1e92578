//! The time from source to executable for each series of programs, at a large size and at a tenth of
//! it. The throughput of the two should be about the same.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use flint_testsuite::series::SERIES;
use flintc::{Compiler, Input};

fn compile_series(criterion: &mut Criterion) {
    for series in SERIES {
        let mut group = criterion.benchmark_group(series.name);
        group.sample_size(10);
        for size in [series.large / 10, series.large] {
            let (source, _) = series.program(size);
            let input = Input::Text { name: "series.sml", text: source.as_bytes() };
            group.throughput(Throughput::Elements(size as u64));
            group.bench_function(BenchmarkId::from_parameter(size), |bencher| {
                bencher.iter(|| Compiler::new().compile(input).expect("a series should compile"));
            });
        }
    }
}

criterion_group!(benches, compile_series);
criterion_main!(benches);
