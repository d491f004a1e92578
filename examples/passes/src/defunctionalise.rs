//! Defunctionalisation (Reynolds): a function value becomes a constructor that holds the function's
//! free variables, and the program is left with first-order functions only.
//!
//! ```text
//! before                              after
//!                                     data closure = add(int)
//! fn add(x: int) = add(x, n)          fn add(self: closure, x: int) =
//! fn twice(f: fn(int) -> int) =         switch self { add(n) => add(x, n) }
//!   f(f(0))                           and apply(f: closure, x: int) =
//!                                       switch f { add(_) => add(f, x) }
//!                                     and twice(.., f: closure) = apply(f, apply(f, 0))
//! ```
//!
//! Each function type becomes one datatype, and the rewriter carries that through every variable,
//! primitive and declaration. A call that names its function needs no `apply`. A closure holds just
//! what its group of functions held, so the pass is safe for space.
//!
//! A function type with a type variable in it has no one datatype, so such a program is left alone.

use std::collections::BTreeMap;

use flintc::ir::{
    Arm, Atom, Atoms, Binding, Builder, Constructor, DatatypeId, Diagnostic, FreeVariables,
    FunctionId, Pass, Pattern, Primitive, Program, Report, Rewrite, Rewriter, Span, Term, Type,
    TypeConverter, TypeId, Variable, VariableMap, Variables,
};

/// Replaces function values by data.
pub struct Defunctionalise;

impl Pass for Defunctionalise {
    fn name(&self) -> &'static str {
        "defunctionalise"
    }

    fn description(&self) -> &'static str {
        "replace function values by constructors, and unknown calls by switches"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        if let Some(span) = polymorphism(program) {
            report.remark(span, || "this is polymorphic, so functions stay as they are".into());
        } else if report.permits("programs defunctionalised", Span::NONE) {
            let free = FreeVariables::new(program);
            let mut lifting = Lifting { free, ..Lifting::default() };
            Rewriter::convert(program, &mut lifting);
            report.add("functions lifted", lifting.lifted.len() as u64);
            lifting.finish(program);
        }
        Ok(())
    }
}

#[derive(Default)]
struct Lifting {
    free: FreeVariables,
    /// The functions of each type, by the datatype that stands for them.
    families: BTreeMap<TypeId, Family>,
    /// For each variable that defined a function, its first-order code.
    code: VariableMap<Option<Variable>>,
    lifted: Vec<(Variable, FunctionId)>,
}

struct Family {
    datatype: DatatypeId,
    /// The type of its members' code, which takes the closure first.
    code_type: TypeId,
    /// The code of each constructor.
    members: Vec<Variable>,
    apply: Option<Variable>,
}

impl Rewrite for Lifting {
    fn convert_type(&mut self, converter: &mut TypeConverter, ty: TypeId) -> TypeId {
        let converted = converter.descend(self, ty);
        let types = &mut *converter.types;
        let Type::Function { parameters, results } = types[converted] else { return converted };
        let datatype = types.declare("closure".into(), Span::NONE, Vec::new());
        let closure = types.data(datatype, &[]);
        let parameters = types.list(&[&[closure], &types[parameters]].concat());
        let code_type = types.intern(Type::Function { parameters, results });
        self.families
            .insert(closure, Family { datatype, code_type, members: Vec::new(), apply: None });
        closure
    }

    fn binding(&mut self, rewriter: &mut Rewriter, binding: Binding) {
        let Term::Functions(functions) = &binding.term else { return rewriter.keep(self, binding) };
        let group = &binding.variables;
        let mut captured: Vec<_> =
            functions.iter().flat_map(|&it| self.free.of(it)).copied().collect();
        captured.retain(|variable| !group.contains(variable));
        captured.sort_unstable();
        captured.dedup();
        let constructors: Vec<_> =
            group.iter().map(|&it| self.enrol(rewriter, it, &captured)).collect();
        let construct = |rewriter: &mut Rewriter, member: usize, variable: Variable| {
            let (ty, constructor) = (rewriter.type_of(variable), constructors[member]);
            let fields = captured.iter().map(|&it| rewriter.resolve(it.into())).collect();
            rewriter.push([variable], Term::Construct { ty, constructor, fields });
        };
        for (member, &function) in functions.iter().enumerate() {
            // Inside, the free variables are fields of the closure, and the group is built from them.
            let (fields, siblings) =
                (self.copies(rewriter, &captured), self.copies(rewriter, group));
            rewriter.program[siblings[member]].name = "self".into();
            rewriter.program[siblings[member]].qualified = None;
            let inside: Vec<Atom> = fields.iter().chain(&siblings).map(|&it| it.into()).collect();
            let mut parameters = rewriter.program[function].parameters.clone();
            rewriter.convert_variables(self, &parameters);
            let body =
                rewriter.replace_within(&[&captured[..], group].concat(), &inside, |rewriter| {
                    rewriter.nested(self, |this, rewriter| {
                        for (other, sibling) in group.iter().enumerate() {
                            if other != member
                                && this.free.of(function).binary_search(sibling).is_ok()
                            {
                                construct(rewriter, other, siblings[other]);
                            }
                        }
                        rewriter.splice(this, rewriter.program[function].body)
                    })
                });
            let arms =
                vec![Arm { pattern: Pattern::Constructor(constructors[member]), fields, body }];
            let default = Some(rewriter.body(|_| Term::Unreachable));
            let body = rewriter.body(|_| Term::Switch {
                scrutinee: siblings[member].into(),
                arms,
                default,
            });
            parameters.insert(0, siblings[member]);
            let code = self.code[group[member]].expect("it has been enrolled");
            self.lifted.push((code, rewriter.function(parameters, body)));
        }
        group
            .iter()
            .enumerate()
            .for_each(|(member, &variable)| construct(rewriter, member, variable));
    }

    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        match rewriter.descend(self, term) {
            Term::Call { function, arguments, .. } => self.call(rewriter, function, arguments),
            // The runtime calls the last operand of these, so that has to be a real function.
            Term::Primitive(mut operation)
                if matches!(
                    operation.primitive,
                    Primitive::ControlOnInterrupt | Primitive::ForeignExport | Primitive::ForkOffer
                ) =>
            {
                let closure = operation.operands.last_mut().expect("it takes a function");
                let former = rewriter.former_type(*closure);
                let ty = rewriter.converter().descend(self, former);
                let (callback, argument) =
                    (rewriter.variable("callback", ty), rewriter.variable("n", TypeId::INT));
                let body =
                    rewriter.body(|it| self.call(it, *closure, [argument.into()][..].into()));
                rewriter.define(callback, [argument], body);
                *closure = callback.into();
                operation.types = rewriter.program.types.list(&[ty]);
                Term::Primitive(operation)
            }
            term => term,
        }
    }
}

impl Lifting {
    /// Gives a function its constructor, and a variable for its code.
    fn enrol(&mut self, builder: &mut Builder, function: Variable, captured: &[Variable]) -> u32 {
        let family = self.families.get_mut(&builder.type_of(function)).expect("it is a function");
        let fields: Vec<_> = captured.iter().map(|&it| builder.type_of(it)).collect();
        let (name, fields) = (builder.program[function].name, builder.program.types.list(&fields));
        builder.program.types[family.datatype].constructors.push(Constructor { name, fields });
        let code = builder.variable_like(function, family.code_type);
        self.code[function] = Some(code);
        family.members.push(code);
        family.members.len() as u32 - 1
    }

    /// New variables for the same values.
    fn copies(&mut self, builder: &mut Builder, variables: &[Variable]) -> Variables {
        let copy = |&variable: &Variable| {
            let copy = builder.variable_like(variable, builder.program[variable].ty);
            self.code[copy] = self.code[variable];
            copy
        };
        variables.iter().map(copy).collect()
    }

    fn call(&mut self, builder: &mut Builder, closure: Atom, mut arguments: Atoms) -> Term {
        let family = self.families.get_mut(&builder.type_of(closure)).expect("it is a function");
        let code = closure.variable().and_then(|it| self.code[it]).unwrap_or_else(|| {
            *family.apply.get_or_insert_with(|| builder.variable("apply", family.code_type))
        });
        arguments.insert(0, closure);
        Term::Call { function: code.into(), arguments, span: builder.span }
    }

    /// Writes each `apply`, and puts all the code at the head of the program.
    fn finish(mut self, program: &mut Program) {
        let builder = &mut Builder::new(program);
        for Family { datatype, code_type, members, apply } in self.families.into_values() {
            let Some(apply) = apply else { continue };
            let variables = |builder: &mut Builder, name: &str, list| -> Variables {
                let types = builder.program.types.to_vec(list);
                types.into_iter().map(|ty| builder.variable(name, ty)).collect()
            };
            let parameters =
                variables(builder, "x", builder.program.types.function_parts(code_type).0);
            let arguments: Atoms = parameters.iter().map(|&it| it.into()).collect();
            let arms = members.into_iter().zip(0..).map(|(code, position)| {
                let fields = builder.program.types[datatype].constructors[position as usize].fields;
                let call = Term::Call {
                    function: code.into(),
                    arguments: arguments.clone(),
                    span: Span::NONE,
                };
                let (fields, body) = (variables(builder, "_", fields), builder.body(|_| call));
                Arm { pattern: Pattern::Constructor(position), fields, body }
            });
            let arms = arms.collect();
            let body =
                builder.body(|_| Term::Switch { scrutinee: arguments[0], arms, default: None });
            self.lifted.push((apply, builder.function(parameters, body)));
        }
        if !self.lifted.is_empty() {
            let (variables, functions) = self.lifted.into_iter().unzip();
            let main = program.main;
            program[main]
                .bindings
                .insert(0, Binding { variables, term: Term::Functions(functions) });
        }
    }
}

/// The site of an abstraction, a package, or a datatype in use that has a polymorphic function in it.
fn polymorphism(program: &Program) -> Option<Span> {
    let (types, mut pending) = (&program.types, Vec::new());
    program.walk(program.main, &mut |variables, term| {
        let mut add = |bound: &[Variable]| {
            pending.extend(bound.iter().map(|&it| (program[it].ty, program[it].span)))
        };
        add(variables);
        program.for_each_body(term, |binders, _| add(binders));
    });
    let mut is_seen = vec![false; types.count()];
    while let Some((ty, span)) = pending.pop() {
        match types[ty] {
            _ if std::mem::replace(&mut is_seen[ty.index()], true) => continue,
            Type::Forall { .. } | Type::Exists { .. } => return Some(span),
            Type::Function { .. } if !types.is_closed(ty) => return Some(span),
            Type::Data(datatype, _) => {
                let fields = types[datatype].constructors.iter().flat_map(|it| &types[it.fields]);
                pending.extend(fields.map(|&field| (field, types[datatype].span)));
            }
            _ => {}
        }
        pending.extend(types.parts(ty).into_iter().map(|part| (part, span)));
    }
    None
}
