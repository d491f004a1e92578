//! The programs in `examples/` that use continuations, threads, tasks and C.

use crate::Project;

#[track_caller]
fn built(name: &str) -> Project {
    let source = format!("{}/../examples/{name}.sml", env!("CARGO_MANIFEST_DIR"));
    let project = Project::with(&[]);
    project.output(&format!("flintc --verify --default-ann 'allowFFI true' '{source}' -o example"));
    project
}

#[track_caller]
fn prints(name: &str, expected: &str) {
    let project = built(name);
    assert_eq!(project.output("./example"), expected);
    assert_eq!(project.output("FLINT_RUNTIME=stress ./example"), expected);
}

#[test]
fn generator() {
    prints("generator", "true\nfalse\n");
}

#[test]
fn channels() {
    prints("channels", "2 3 5 7 11 13 17 19 23 29 31 37 41 43 47\n");
}

#[test]
fn qsort() {
    prints("qsort", "0.151 ~0.178 0.224 ~0.260 0.300 ~0.397 0.765 1.000\n");
}

#[test]
fn parallel_sort() {
    let project = built("parallel-sort");
    // The numbers are a permutation of those below their count.
    for options in ["procs 1", "procs 3", "procs 2 force-steals nursery 16k"] {
        let printed = project.output(&format!("./example @mpl {options} -- 9001"));
        assert_eq!(printed, "0 2250 4500 6750 9000: sorted\n");
    }
}

#[test]
fn ray_tracer() {
    let project = built("ray-tracer");
    let draw = |options: &str| {
        project.output(&format!("./example @mpl {options} -- 80 > picture.ppm"));
        std::fs::read(project.path("picture.ppm")).unwrap()
    };
    let picture = draw("procs 1");
    assert!(picture == draw("procs 3 force-steals nursery 16k"));

    let pixels = picture.strip_prefix(b"P6 80 50 255\n").unwrap();
    assert_eq!(pixels.len(), 3 * 80 * 50);
    let pixel = |row: usize, column: usize| &pixels[3 * (80 * row + column)..][..3];
    let (red_sphere, blue_sphere) = (pixel(26, 10), pixel(31, 66));
    assert!(red_sphere[0] > red_sphere[2] + 40, "{red_sphere:?}");
    assert!(blue_sphere[2] > blue_sphere[0] + 40, "{blue_sphere:?}");
}
