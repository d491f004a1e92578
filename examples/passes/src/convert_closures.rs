//! Typed closure conversion (Minamide, Morrisett and Harper): a function becomes closed code and a
//! record of its free variables, in a package that hides the record's type.
//!
//! ```text
//! before                          after
//!                                 type closure = exists[e: box] {fn(e, int) -> int, e}
//! fn shift(x: int) = add(x, n)    fn shift(env: {int}, x: int) = add(x, env.0)
//!                                 let f = pack[{int}]({shift, {n}}) as closure
//! shift(1)                        unpack f as [e] c => let code = c.0  code(c.1, 1)
//! ```
//!
//! Two functions of one type may have different free variables, and hiding the environment's type is
//! what lets them keep one type. The map of types commutes with substitution, so polymorphism is no
//! trouble: code is closed over values, and stays under the binders of the types that it mentions.
//! For native code it runs after `clone`, since an abstraction over `mono` cannot be stored.
//!
//! A group shares one environment, which holds just what the group held, so the pass is safe for
//! space. Every call opens a package; `lcontract` cancels that against a `pack` that it can see.

use flintc::ir::{
    Atom, Atoms, Binding, Builder, Constraint, Diagnostic, FreeVariables, FunctionId, Pass,
    Primitive, Program, Report, Rewrite, Rewriter, Span, Term, Type, TypeConverter, TypeId, Types,
    Variable, Variables,
};

/// Makes every function closed, and keeps the program well typed.
pub struct ConvertClosures;

impl Pass for ConvertClosures {
    fn name(&self) -> &'static str {
        "convert-closures"
    }

    fn description(&self) -> &'static str {
        "turn each function into closed code and an environment of a hidden type"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        if report.permits("programs converted", Span::NONE) {
            let free = FreeVariables::new(program);
            Rewriter::convert(program, &mut Conversion { free });
        }
        Ok(())
    }
}

struct Conversion {
    free: FreeVariables,
}

impl Rewrite for Conversion {
    fn convert_type(&mut self, converter: &mut TypeConverter, ty: TypeId) -> TypeId {
        let ty = converter.descend(self, ty);
        let types = &mut *converter.types;
        let Type::Function { .. } = types[ty] else { return ty };
        let (function, hidden) = (types.under_binder(ty), types.parameter(0));
        let code = code_type(types, function, hidden);
        let (binder, contents) = (types.binder(&[Constraint::BOX]), types.record(&[code, hidden]));
        types.intern(Type::Exists { binder, contents })
    }

    fn binding(&mut self, rewriter: &mut Rewriter, binding: Binding) {
        let Term::Functions(functions) = &binding.term else { return rewriter.keep(self, binding) };
        let members = &binding.variables;
        let mut captured: Vec<_> =
            functions.iter().flat_map(|&it| self.free.of(it)).copied().collect();
        captured.retain(|variable| !members.contains(variable));
        captured.sort_unstable();
        captured.dedup();
        let fields = captured.iter().map(|&it| rewriter.resolve(it.into())).collect();
        let environment = rewriter.bind("env", Term::Record(fields));

        let code = members.iter().map(|&member| {
            let (former, environment) =
                (rewriter.former_type(member), rewriter.type_of(environment));
            let function = rewriter.converter().descend(self, former);
            let ty = code_type(&mut rewriter.program.types, function, environment);
            rewriter.variable_like(member, ty)
        });
        let group = Group { members, code: code.collect(), captured, environment };
        functions.iter().for_each(|&function| self.close(rewriter, &group, function));
        rewriter.push(group.code.iter().copied(), binding.term.clone());
        for (position, &member) in members.iter().enumerate() {
            let closure = group.closure(rewriter, position, environment);
            rewriter.push([member], closure);
        }
    }

    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        match term {
            Term::Call { function, arguments, .. } => call(rewriter, function, arguments),
            // The runtime calls the last operand of these, and knows nothing of packages.
            Term::Primitive(mut operation)
                if matches!(
                    operation.primitive,
                    Primitive::ControlOnInterrupt | Primitive::ForeignExport | Primitive::ForkOffer
                ) =>
            {
                let closure = operation.operands.pop().expect("it takes a function");
                let ty = rewriter.program.types[operation.types][0];
                let (callback, number) =
                    (rewriter.variable("callback", ty), rewriter.variable("n", TypeId::INT));
                let body = rewriter.body(|it| call(it, closure, [number.into()][..].into()));
                rewriter.define(callback, [number], body);
                operation.operands.push(callback.into());
                Term::Primitive(operation)
            }
            term => rewriter.descend(self, term),
        }
    }
}

/// Functions that are defined together.
struct Group<'a> {
    members: &'a [Variable],
    code: Variables,
    /// Their free variables, in ascending order, and the record of those.
    captured: Vec<Variable>,
    environment: Variable,
}

impl Group<'_> {
    fn closure(&self, builder: &mut Builder, member: usize, environment: Variable) -> Term {
        let pair = builder
            .bind("pair", Term::Record([self.code[member].into(), environment.into()].into()));
        let (ty, hidden) = (builder.type_of(self.members[member]), builder.type_of(environment));
        builder.pack(ty, &[hidden], pair)
    }
}

impl Conversion {
    /// Makes a function take the environment, and find its free variables there.
    fn close(&mut self, rewriter: &mut Rewriter, group: &Group, function: FunctionId) {
        let ty = rewriter.type_of(group.environment);
        let environment = rewriter.variable("env", ty);
        let (parameters, body) =
            (rewriter.program[function].parameters.clone(), rewriter.program[function].body);
        rewriter.convert_variables(self, &parameters);
        rewriter.program[function].parameters.insert(0, environment);
        rewriter.program[function].body = rewriter.nested(self, |this, rewriter| {
            let free = this.free.of(function).to_vec();
            let local = |variable: &Variable| {
                let term = match group.members.iter().position(|member| member == variable) {
                    Some(member) => group.closure(rewriter, member, environment),
                    None => {
                        let field = group.captured.partition_point(|other| other < variable) as u32;
                        Term::Select { record: environment.into(), field }
                    }
                };
                let name = rewriter.program[*variable].name;
                Atom::from(rewriter.bind(name, term))
            };
            let locals: Atoms = free.iter().map(local).collect();
            rewriter.replace_within(&free, &locals, |rewriter| rewriter.splice(this, body))
        });
    }
}

/// The type of `function` with `environment` as its first parameter.
fn code_type(types: &mut Types, function: TypeId, environment: TypeId) -> TypeId {
    let (parameters, results) = types.function_parts(function);
    let parameters = types.list(&[&[environment], &types[parameters]].concat());
    types.intern(Type::Function { parameters, results })
}

fn call(builder: &mut Builder, closure: Atom, mut arguments: Atoms) -> Term {
    builder.unpack(closure, "e", |builder, record| {
        let code = builder.bind("code", Term::Select { record, field: 0 });
        arguments.insert(0, builder.bind("env", Term::Select { record, field: 1 }).into());
        Term::Call { function: code.into(), arguments, span: builder.span }
    })
}
