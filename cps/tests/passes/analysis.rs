use flint_cps::{CallGraph, Callee, Function, Liveness, Predecessors, Program, Uses, parse};
use insta::assert_snapshot;

const SOURCE: &str = "
    static @closure = {0: &stored}
    chunk main()
        call count(3, 1) to k1 handler k2
      k1(total: i64):
        return ()
      k2(raised: word):
        return ()
    function count(n: i64, step: i64) -> i64
        jump k1(0)
      k1(i: i64):
        if i < n then k2 else k3
      k2:
        next: i64 = add(i, step)
        jump k1(next)
      k3:
        tail twice(i)
    function twice(x: i64) -> i64
        y: i64 = add(x, x)
        return (y)
    function stored()
        tail ?() with @closure";

fn function<'a>(program: &'a Program, name: &str) -> &'a Function {
    program.functions.values().find(|function| function.name.to_string() == name).unwrap()
}

#[test]
fn the_call_graph_has_each_call_from_both_ends() {
    let program = parse(SOURCE).unwrap();
    let graph = CallGraph::new(&program);
    let ids: Vec<_> = program.functions.iter().map(|(id, _)| id).collect();
    let [main, count, twice, stored] = ids[..] else { panic!("there are four functions") };
    assert_eq!(graph.calls_in(main), graph.calls_of(count));
    assert!(matches!(graph.calls_of(count), [call] if !call.is_tail && call.handler.is_some()));
    assert!(matches!(graph.calls_of(twice), [call] if call.is_tail && call.caller == count));
    assert_eq!(graph.calls_in(stored)[0].callee, Callee::Unknown);
    assert_eq!(Vec::from_iter(ids.into_iter().filter(|&id| graph.escapes(id))), [main, stored]);

    let raises = graph.transitively(|id| id == twice, |call| call.handler.is_none());
    assert_eq!(Vec::from_iter(raises.keys().filter(|&id| raises[id])), [count, twice, stored]);
}

#[test]
fn each_operand_is_a_use() {
    let program = parse(SOURCE).unwrap();
    let twice = function(&program, "twice");
    let uses = Uses::new(twice);
    let places = |variable| Vec::from_iter(uses.of(variable).iter().map(|it| it.statement));
    let bound = twice[Function::ENTRY].bound();
    assert_eq!(Vec::from_iter(bound.map(places)), [vec![Some(0), Some(0)], vec![None]]);
}

#[test]
fn what_a_loop_needs_is_live_all_round_it_and_not_after() {
    let program = parse(SOURCE).unwrap();
    let count = function(&program, "count");
    let liveness = Liveness::new(count, &Predecessors::new(count), &Uses::new(count));
    let lines = count.labels().enumerate().map(|(number, label)| {
        let live = liveness.on_entry(label).iter();
        assert!(live.clone().all(|&variable| liveness.is_live(variable, label)));
        let names = live.map(|&variable| format!(" {}", count[variable].name.unwrap()));
        format!("k{number}:{}\n", names.collect::<String>())
    });
    assert_snapshot!(lines.collect::<String>(), @"
    k0:
    k1: n step
    k2: n step i
    k3: i
    ");
}
