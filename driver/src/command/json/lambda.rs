//! The lambda IR as JSON. Variables, types and datatypes go in tables, numbered in the order in
//! which they are met, so a dump does not depend on what earlier passes left in the arenas.

use std::collections::HashMap;
use std::hash::Hash;

use flint_ir::{
    Atom, Binder, BodyId, Constant, Constraint, DatatypeId, FunctionId, Inlining, Literal,
    Operation, Pattern, Primitive, Program, Term, Type, TypeId, TypeList, TypeParameter, Variable,
};
use serde_json::{Value, json};

use super::{array, attributes_json, bytes, object, site, span_json, tagged};

pub(super) fn program(program: &Program) -> Value {
    let (variables, types, datatypes) = Default::default();
    let mut writer = Writer { program, variables, types, datatypes };
    let main = writer.body(program.main);
    let variables = array(writer.variables.items.clone(), |variable| {
        let declaration = program[variable];
        object([
            ("name", json!(declaration.name.as_str())),
            ("qualified", json!(declaration.qualified_name().as_str())),
            ("attributes", attributes_json(declaration.attributes)),
            ("type", writer.types.number(declaration.ty)),
            ("span", span_json(declaration.span, &program.sources)),
        ])
    });
    // Writing an entry of either table may add to both.
    let (mut types, mut datatypes) = (Vec::new(), Vec::new());
    loop {
        if let Some(&ty) = writer.types.items.get(types.len()) {
            types.push(writer.ty(ty));
        } else if let Some(&datatype) = writer.datatypes.items.get(datatypes.len()) {
            datatypes.push(writer.datatype(datatype));
        } else {
            break;
        }
    }
    object([
        ("main", main),
        ("variables", variables),
        ("types", types.into()),
        ("datatypes", datatypes.into()),
    ])
}

struct Table<T> {
    items: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: HashMap::new() }
    }
}

impl<T: Copy + Eq + Hash> Table<T> {
    fn number(&mut self, item: T) -> Value {
        let add = || {
            self.items.push(item);
            self.items.len() - 1
        };
        json!(self.numbers.entry(item).or_insert_with(add))
    }

    fn numbers(&mut self, items: &[T]) -> Value {
        array(items, |&item| self.number(item))
    }
}

struct Writer<'a> {
    program: &'a Program,
    variables: Table<Variable>,
    types: Table<TypeId>,
    datatypes: Table<DatatypeId>,
}

impl Writer<'_> {
    fn body(&mut self, body: BodyId) -> Value {
        let (program, tail_site) = (self.program, self.program.tail_site(body));
        let bindings = array(&program[body].bindings, |binding| {
            let variables = self.variables.numbers(&binding.variables);
            let site = site(program.site_of(binding), &program.sources);
            object([("variables", variables), ("term", self.term(&binding.term)), ("site", site)])
        });
        let tail = ("tail", self.term(&program[body].tail));
        object([("bindings", bindings), tail, ("site", site(tail_site, &program.sources))])
    }

    fn term(&mut self, term: &Term) -> Value {
        let span = |span| ("span", span_json(span, &self.program.sources));
        match *term {
            Term::Return(ref values) => tagged("return", [("values", self.atoms(values))]),
            Term::Call { function, ref arguments, span: at } => {
                let span = span(at);
                tagged(
                    "call",
                    [("function", self.atom(function)), ("arguments", self.atoms(arguments)), span],
                )
            }
            Term::Switch { scrutinee, ref arms, default } => {
                let scrutinee = ("scrutinee", self.atom(scrutinee));
                let arms = array(arms, |arm| {
                    let pattern = match arm.pattern {
                        Pattern::Constructor(position) => ("constructor", json!(position)),
                        Pattern::Int(value) => ("value", self.constant(value)),
                        Pattern::Exception(tag) => ("tag", self.atom(tag)),
                    };
                    let fields = ("fields", self.variables.numbers(&arm.fields));
                    object([pattern, fields, ("body", self.body(arm.body))])
                });
                let default = default.map(|body| self.body(body));
                tagged("switch", [scrutinee, ("arms", arms), ("default", default.into())])
            }
            Term::Branch { ref test, then, otherwise } => {
                let test = ("test", self.operation(test));
                tagged("branch", [test, ("then", self.body(then)), ("else", self.body(otherwise))])
            }
            Term::Handle { body, exception, handler } => {
                let (body, exception) = (self.body(body), self.variables.number(exception));
                tagged(
                    "handle",
                    [("body", body), ("exception", exception), ("handler", self.body(handler))],
                )
            }
            Term::Raise { exception, span: at } => {
                let span = span(at);
                tagged("raise", [("exception", self.atom(exception)), span])
            }
            Term::Unreachable => tagged("unreachable", []),
            Term::Record(ref fields) => tagged("record", [("fields", self.atoms(fields))]),
            Term::Select { record, field } => {
                tagged("select", [("record", self.atom(record)), ("field", json!(field))])
            }
            Term::Construct { ty, constructor, ref fields } => {
                let (ty, fields) = (self.types.number(ty), self.atoms(fields));
                tagged(
                    "construct",
                    [("type", ty), ("constructor", json!(constructor)), ("fields", fields)],
                )
            }
            Term::Primitive(ref operation) => self.operation(operation),
            Term::Functions(ref group) => {
                tagged("functions", [("functions", array(group, |&each| self.function(each)))])
            }
            Term::Abstraction { ref parameters, body } => tagged(
                "abstraction",
                [("parameters", names(parameters)), ("body", self.body(body))],
            ),
            Term::Pack { ty, witnesses, contents } => {
                let (ty, witnesses) = (self.types.number(ty), self.list(witnesses));
                tagged(
                    "pack",
                    [("type", ty), ("witnesses", witnesses), ("contents", self.atom(contents))],
                )
            }
            Term::Unpack { package, ref parameters, contents, body } => {
                let package = ("package", self.atom(package));
                let contents = ("contents", self.variables.number(contents));
                tagged(
                    "unpack",
                    [
                        package,
                        ("parameters", names(parameters)),
                        contents,
                        ("body", self.body(body)),
                    ],
                )
            }
            Term::Instantiate { abstraction, types } => tagged(
                "instantiate",
                [("abstraction", self.atom(abstraction)), ("types", self.list(types))],
            ),
        }
    }

    fn function(&mut self, function: FunctionId) -> Value {
        let function = &self.program[function];
        let inline = match function.inlining {
            Inlining::Always => Some(true),
            Inlining::Never => Some(false),
            _ => None,
        };
        let parameters = ("parameters", self.variables.numbers(&function.parameters));
        object([
            parameters,
            ("inline", json!(inline)),
            ("noalloc", json!(function.forbids_allocation)),
            ("body", self.body(function.body)),
        ])
    }

    fn operation(&mut self, Operation { primitive, types, operands, .. }: &Operation) -> Value {
        let (types, operands) = (("types", self.list(*types)), ("operands", self.atoms(operands)));
        match *primitive {
            Primitive::Foreign { symbol, pure } => tagged(
                "foreign",
                [("name", json!(symbol.as_str())), ("pure", json!(pure)), types, operands],
            ),
            _ => tagged("primitive", [("name", json!(primitive.name())), types, operands]),
        }
    }

    fn atoms(&mut self, atoms: &[Atom]) -> Value {
        array(atoms, |&atom| self.atom(atom))
    }

    fn atom(&mut self, atom: Atom) -> Value {
        match atom {
            Atom::Variable(variable) => self.variables.number(variable),
            Atom::Constant(constant) => self.constant(constant),
        }
    }

    fn constant(&mut self, constant: Constant) -> Value {
        let literal = &self.program.constants[constant];
        let value = match literal {
            Literal::String(text) => bytes(text),
            Literal::Int(_, value) => json!(value.to_string()),
            Literal::IntInf(value) => json!(value.to_string()),
            _ => json!(literal.to_string()),
        };
        object([("constant", value), ("type", self.types.number(literal.ty()))])
    }

    fn list(&mut self, list: TypeList) -> Value {
        self.types.numbers(&self.program.types[list])
    }

    fn ty(&mut self, ty: TypeId) -> Value {
        match self.program.types[ty] {
            Type::Int(width) => tagged("int", [("bits", json!(width.bits()))]),
            Type::Real(width) => tagged("real", [("bits", json!(width as u32))]),
            Type::IntInf => tagged("intinf", []),
            Type::Exn => tagged("exn", []),
            Type::Tag(part) => tagged("tag", [("of", self.types.number(part))]),
            Type::Ref(part) => tagged("ref", [("of", self.types.number(part))]),
            Type::Array(part) => tagged("array", [("of", self.types.number(part))]),
            Type::Vector(part) => tagged("vector", [("of", self.types.number(part))]),
            Type::Record(fields) => tagged("record", [("fields", self.list(fields))]),
            Type::Object { fixed, mutable } => {
                tagged("object", [("fixed", self.list(fixed)), ("mutable", self.list(mutable))])
            }
            Type::Function { parameters, results } => tagged(
                "function",
                [("parameters", self.list(parameters)), ("results", self.list(results))],
            ),
            Type::Data(datatype, arguments) => {
                let datatype = ("datatype", self.datatypes.number(datatype));
                tagged("data", [datatype, ("arguments", self.list(arguments))])
            }
            Type::Variable(variable) => tagged(
                "variable",
                [("binder", json!(variable.binder)), ("position", json!(variable.position))],
            ),
            Type::Forall { binder, results } => tagged(
                "forall",
                [("parameters", self.binder(binder)), ("results", self.list(results))],
            ),
            Type::Exists { binder, contents } => {
                let contents = ("contents", self.types.number(contents));
                tagged("exists", [("parameters", self.binder(binder)), contents])
            }
            Type::Apply(head, arguments) => {
                let head = ("constructor", self.types.number(head));
                tagged("apply", [head, ("arguments", self.list(arguments))])
            }
            Type::Lambda { arity, body } => {
                tagged("lambda", [("arity", json!(arity)), ("body", self.types.number(body))])
            }
        }
    }

    fn binder(&self, binder: Binder) -> Value {
        array(
            &self.program.types[binder],
            |&Constraint { kind, equality }| json!({ "box": kind.is_boxed(), "equality": equality, "arity": kind.arity() }),
        )
    }

    fn datatype(&mut self, datatype: DatatypeId) -> Value {
        let datatype = &self.program.types[datatype];
        let constructors = array(&datatype.constructors, |constructor| {
            object([
                ("name", json!(constructor.name.as_str())),
                ("fields", self.list(constructor.fields)),
            ])
        });
        object([
            ("name", json!(datatype.name.as_str())),
            ("span", span_json(datatype.span, &self.program.sources)),
            ("parameters", array(&datatype.parameters, |name| json!(name.as_str()))),
            ("arities", datatype.constraints().map(|it| it.kind.arity()).collect()),
            ("constructors", constructors),
        ])
    }
}

fn names(parameters: &[TypeParameter]) -> Value {
    array(parameters, |parameter| json!(parameter.name.as_str()))
}
