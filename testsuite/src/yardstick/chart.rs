//! Draws the ratios of run time as SVG: a row for each program, and a panel of bars for each peer.
//!
//! The scale is logarithmic, so half the time and twice the time are bars of one length.

use super::results::Results;

const NAMES_WIDTH: f64 = 140.0;
const PANEL_WIDTH: f64 = 340.0;
const TOP: f64 = 70.0;
const ROW_HEIGHT: f64 = 16.0;

/// The distance between a ratio and its double, and the doublings on each side of the axis.
const DOUBLING: f64 = 38.0;
const FASTER_DOUBLINGS: i32 = 4;
const SLOWER_DOUBLINGS: i32 = 2;

/// Room for the number at the end of the longest bar.
const MARGIN: f64 = 50.0;

pub(super) fn draw(results: &Results) -> String {
    // The programs are sorted by the first peer's ratio, and the mean comes after a gap.
    let mut order: Vec<_> = (0..results.rows.len()).collect();
    if results.contenders.len() > 1 {
        let keys: Vec<_> =
            results.ratios(1).map(|row| row.map_or(f64::MAX, |row| row[0])).collect();
        order.sort_by(|&one, &other| keys[one].total_cmp(&keys[other]));
    }
    let baseline = |row: usize| TOP + ROW_HEIGHT * (row + 1) as f64;
    let mean_baseline = baseline(order.len()) + 8.0;
    let width = NAMES_WIDTH + PANEL_WIDTH * (results.contenders.len() - 1).max(1) as f64;
    let height = mean_baseline + 16.0;

    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' \
         font-family='sans-serif' font-size='11'>\n\
         <rect width='100%' height='100%' fill='white'/>\n"
    );
    svg += &text(10.0, 20.0, "font-size='14'", "flintc's run time as a multiple of each peer's");
    for (row, &program) in order.iter().enumerate() {
        svg += &text(NAMES_WIDTH, baseline(row), "text-anchor='end'", &results.rows[program].0);
    }
    svg +=
        &text(NAMES_WIDTH, mean_baseline, "text-anchor='end' font-weight='bold'", "geometric mean");

    for (peer, name) in results.contenders.iter().enumerate().skip(1) {
        let left = NAMES_WIDTH + PANEL_WIDTH * (peer - 1) as f64;
        let axis = left + MARGIN + DOUBLING * f64::from(FASTER_DOUBLINGS);
        svg += &text(axis, TOP - 24.0, "text-anchor='middle' font-weight='bold'", name);
        svg += &grid(axis, mean_baseline + 6.0);
        let ratios: Vec<_> = results.ratios(peer).collect();
        for (row, &program) in order.iter().enumerate() {
            svg.extend(ratios[program].map(|ratios| bar(axis, baseline(row), ratios[0])));
        }
        svg.extend(results.means(peer).map(|(means, _)| bar(axis, mean_baseline, means[0])));
    }
    svg + "</svg>\n"
}

fn grid(axis: f64, bottom: f64) -> String {
    let line = |doublings: i32| {
        let x = axis + DOUBLING * f64::from(doublings);
        let colour = if doublings == 0 { "#333" } else { "#ddd" };
        let factor = 1 << doublings.abs();
        let label = if doublings < 0 { format!("1/{factor}") } else { factor.to_string() };
        format!("<path d='M{x} {TOP}V{bottom}' stroke='{colour}'/>\n")
            + &text(x, TOP - 6.0, "text-anchor='middle' fill='#666'", &label)
    };
    (-FASTER_DOUBLINGS..=SLOWER_DOUBLINGS).map(line).collect()
}

/// A bar that would leave the panel stops at its edge. Its number is still exact.
fn bar(axis: f64, baseline: f64, ratio: f64) -> String {
    let end =
        axis + DOUBLING * ratio.log2().clamp((-FASTER_DOUBLINGS).into(), SLOWER_DOUBLINGS.into());
    let (colour, gap, anchor) = match ratio <= 1.0 {
        true => ("#2b7bba", -4.0, "text-anchor='end'"),
        false => ("#d95f02", 4.0, ""),
    };
    format!("<path d='M{axis} {}H{end:.1}' stroke='{colour}' stroke-width='11'/>\n", baseline - 4.0)
        + &text(end + gap, baseline, anchor, &format!("{ratio:.2}"))
}

fn text(x: f64, y: f64, attributes: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x='{x:.1}' y='{y:.1}' {attributes}>{words}</text>\n")
}
