//! Continuations, threads and forks.

use super::Writer;
use super::types::{Head, Type};

impl Writer {
    pub(super) fn control(&mut self, ty: &Type, size: usize) -> Option<String> {
        if self.forks {
            return Some(self.fork(ty, size));
        }
        let (continuations, threads) = (self.dialect.continuations, self.dialect.threads);
        match self.random.u8(..8) {
            0 | 1 if threads => Some(self.fill("yield (); $", std::slice::from_ref(ty), size)),
            2 if threads => {
                let task = Type::function(Type::UNIT, Type::UNIT);
                let template = "parallel [(fn f => fn () => (f (); yield (); f ())) $, $]; $";
                Some(self.fill(template, &[task.clone(), task, ty.clone()], size))
            }
            _ if !continuations => None,
            3 => Some(self.escape(ty, size)),
            4 => self.throw(ty, size),
            5 | 6 => self.keep_label(ty, size),
            _ => self.jump(ty, size),
        }
    }

    fn escape(&mut self, ty: &Type, size: usize) -> String {
        self.scoped(|writer| {
            let name = writer.fresh("k");
            writer.scope.escapes.push((name.clone(), ty.clone()));
            let body = writer.throw(ty, size).expect("a continuation is in scope");
            format!("(MLton.Cont.callcc (fn {name} => {body}))")
        })
    }

    fn throw(&mut self, ty: &Type, size: usize) -> Option<String> {
        let (name, taken) = self.random.choice(&self.scope.escapes)?.clone();
        let template = format!("if $ then MLton.Cont.throw ({name}, $) else $");
        Some(self.fill(&template, &[Type::BOOL, taken, ty.clone()], size))
    }

    /// Keeps a continuation in a ref, and perhaps enters it again after it has returned.
    fn keep_label(&mut self, ty: &Type, size: usize) -> Option<String> {
        self.scoped(|writer| {
            let (cell, taken, declaration) = match writer.label_cell() {
                Some((cell, taken)) => (cell, taken, String::new()),
                None => {
                    let (taken, cell) = (writer.type_within(1), writer.fresh("r"));
                    let label = Type::new(Head::Label, [taken.clone()]);
                    let declaration = format!("val {cell} : {label} ref = ref NONE ");
                    writer.scope.bind(&cell, &Type::new(Head::Ref, [label]));
                    (cell, taken, declaration)
                }
            };
            // A ref keeps what was stored in it when control comes back.
            let visits = writer.fresh("r");
            writer.scope.bind(&format!("(!{visits})"), &Type::INT);
            let first = writer.expression(&taken, size / 3);
            let name = writer.binder(&taken);
            let rest = if writer.one_in(4) { writer.expression(ty, size / 2) } else { writer.jump(ty, size / 2)? };
            Some(format!(
                "(let {declaration}val {visits} = ref zero val {name} = label (fn l => ({cell} := l; {first})) \
                 in {visits} := !{visits} + 1; see (Word64.fromInt (!{visits})); {rest} end)"
            ))
        })
    }

    fn jump(&mut self, ty: &Type, size: usize) -> Option<String> {
        let (cell, taken) = self.label_cell()?;
        Some(self.fill(&format!("$ before jump (!{cell}, $)"), &[ty.clone(), taken], size))
    }

    /// A ref that holds a label, and what the label takes.
    fn label_cell(&mut self) -> Option<(String, Type)> {
        let cells =
            self.scope.variables.iter().filter_map(|variable| match &variable.ty.parts[..] {
                [label] if variable.ty.head == Head::Ref && label.head == Head::Label => {
                    Some((variable.name.clone(), label.parts[0].clone()))
                }
                _ => None,
            });
        self.random.choice(cells.collect::<Vec<_>>())
    }
}
