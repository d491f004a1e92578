//! The code of the viewer for each form.

use flint_ir::{Arm, Atom, FunctionId, Pattern, Primitive, Term, TypeId, Variables};

use super::form::{Form, FormId};
use crate::lower::{Lowerer, call};
use crate::syntax::ast::Label;
use crate::types::{self as source, DatatypeId};

impl Lowerer<'_> {
    /// Any that may recur does its work later.
    pub(super) fn define_viewer(&mut self, form: FormId, ty: TypeId) -> FunctionId {
        let parameter = self.builder.variable(self.names.argument, ty);
        let value = parameter.into();
        let body = self.body(|this| match this.viewers().forms.get(form) {
            Form::Datatype(datatype, seal, instance) => {
                this.later(|this| this.view_of_datatype((datatype, seal), &instance, value))
            }
            Form::Record(labels, forms) => this.later(|this| {
                let select = |field| this.bind(Term::Select { record: value, field });
                let fields: Vec<_> = (0..labels.len() as u32).map(select).collect();
                Term::value(this.view_of_fields(&labels, &forms, &fields))
            }),
            _ => match this.view_of_leaf(form, value) {
                Some(view) => view,
                None => this.view_of_container(form, value),
            },
        });
        self.builder.function([parameter], body)
    }

    /// Appends code that gives the view of a value.
    pub(super) fn view(&mut self, form: FormId, value: Atom) -> Atom {
        let term = self.view_of_leaf(form, value).unwrap_or_else(|| {
            let ty = self.builder.type_of(value);
            call(self.viewer_of(form, ty), [value], self.builder.span)
        });
        self.bind(term)
    }

    pub(super) fn applied(&mut self, name: &str, argument: Atom) -> Term {
        let name = self.text(name);
        self.make("Applied", &[name, argument])
    }

    pub(super) fn text(&mut self, text: &str) -> Atom {
        self.builder.program.constants.string(text)
    }

    /// The view of a value that has no parts.
    fn view_of_leaf(&mut self, form: FormId, value: Atom) -> Option<Term> {
        use source::Primitive::*;
        let forms = &self.viewers().forms;
        let (constructor, extension) = match forms.get(form) {
            Form::Fixed(text) => return Some(self.fixed(text)),
            Form::Primitive(Int(_), _) => ("Int", Some(Primitive::SignExtend)),
            Form::Primitive(Word(_), _) => ("Word", Some(Primitive::ZeroExtend)),
            Form::Primitive(Char | WideChar, _) => ("Char", Some(Primitive::ZeroExtend)),
            Form::Primitive(IntInf, _) => ("Big", None),
            Form::Primitive(Real32, _) => ("Single", None),
            Form::Primitive(Real64, _) => ("Real", None),
            Form::Primitive(Vector, Some(element)) => match forms.get(element) {
                Form::Primitive(Char, _) => ("String", None),
                Form::Primitive(WideChar, _) => ("WideString", None),
                _ => return None,
            },
            _ => return None,
        };
        let types = [self.builder.type_of(value), TypeId::INT];
        let value = extension.map_or(value, |extend| self.perform(extend, &types, &[value]));
        Some(self.make(constructor, &[value]))
    }

    fn view_of_container(&mut self, form: FormId, value: Atom) -> Term {
        use source::Primitive::{Array, Exn, Ref, Vector};
        let ty = self.builder.type_of(value);
        let types = self.ir_types().parts(ty);
        let (brackets, [length, get], element) = match self.viewers().forms.get(form) {
            Form::Primitive(Exn, _) => return self.view_of_exception(value),
            Form::Primitive(Ref, Some(contents)) => {
                return self.later(|this| {
                    let value = this.perform(Primitive::RefGet, &types, &[value]);
                    let view = this.view(contents, value);
                    this.applied("ref", view)
                });
            }
            Form::Primitive(Array, Some(element)) => {
                (["[|", "|]"], [Primitive::ArrayLength, Primitive::ArrayGetUnchecked], element)
            }
            Form::Primitive(Vector, Some(element)) => {
                (["#[", "]"], [Primitive::VectorLength, Primitive::VectorGetUnchecked], element)
            }
            _ => unreachable!("every other form is a leaf, or has been received"),
        };
        let elements = self.view_function(TypeId::INT, |this, index| {
            let view = |this: &mut Self| {
                let value = this.perform(get, &types, &[value, index]);
                Term::value(this.view(element, value))
            };
            if get == Primitive::VectorGetUnchecked || !this.builder.program.is_open {
                return view(this);
            }
            let test = this.builder.operation(Primitive::TopHasElement, &types, &[value, index]);
            Term::Branch { test, then: this.body(view), otherwise: this.body(|it| it.fixed("?")) }
        });
        let [opening, closing] = brackets.map(|text| self.text(text));
        let length = self.perform(length, &types, &[value]);
        self.make("Sequence", &[opening, closing, length, elements])
    }

    /// An exception with no argument has no viewer.
    fn view_of_exception(&mut self, exception: Atom) -> Term {
        self.later(|this| {
            let (wrapper, ty) = (this.viewers().wrapper, this.viewer_type(TypeId::EXN));
            let scrutinee = this.perform(Primitive::ExceptionDescription, &[], &[exception]);
            let viewer = this.builder.variable("view", ty);
            let body = this.body(|this| call(viewer, [exception], this.builder.span));
            let default = Some(this.body(|this| {
                let name = this.perform(Primitive::ExceptionName, &[], &[exception]);
                this.make("Text", &[name])
            }));
            let fields = Variables::from_slice(&[viewer]);
            let arms = vec![Arm { pattern: Pattern::Exception(wrapper), fields, body }];
            Term::Switch { scrutinee, arms, default }
        })
    }

    fn view_of_datatype(
        &mut self,
        (datatype, seal): (DatatypeId, Option<source::TypeName>),
        instance: &[FormId],
        scrutinee: Atom,
    ) -> Term {
        let (types, ty) = (self.types, self.builder.type_of(scrutinee));
        let is_list = datatype == types.builtin.list_datatype;
        let is_slice = self.viewers().forms.is_slice(types, datatype);
        let forms = self.viewers().forms.arguments(types, (datatype, seal), instance);
        let arm =
            |(index, (constructor, form)): (u32, (&source::ConstructorInfo, Option<FormId>))| {
                let field_types = self.ir_types().constructor_fields(ty, index);
                let field_types = self.ir_types().to_vec(field_types);
                let declare = |ty| self.builder.variable(self.names.value, ty);
                let fields: Variables = field_types.into_iter().map(declare).collect();
                let values: Vec<Atom> = fields.iter().map(|&field| field.into()).collect();
                let name = constructor.name.as_str();
                let body =
                    self.body(|this| match form.map(|it| (it, this.viewers().forms.get(it))) {
                        None if is_list => this.make("End", &[]),
                        None => this.fixed(name),
                        Some((_, Form::Record(_, parts))) if is_list => {
                            let views = [0, 1].map(|part| this.view(parts[part], values[part]));
                            this.make("Element", &views)
                        }
                        Some((_, Form::Record(_, parts))) if is_slice => {
                            let whole = this.view(parts[0], values[0]);
                            this.make("Slice", &[whole, values[1], values[2]])
                        }
                        Some((_, Form::Record(labels, parts))) if constructor.is_spread => {
                            let argument = this.view_of_fields(&labels, &parts, &values);
                            this.applied(name, argument)
                        }
                        Some((form, _)) => {
                            let argument =
                                this.view(form, values.first().copied().unwrap_or(Atom::UNIT));
                            this.applied(name, argument)
                        }
                    });
                Arm { pattern: Pattern::Constructor(index), fields, body }
            };
        let constructors = types.datatype(datatype).constructors.iter().zip(forms);
        Term::Switch { scrutinee, arms: (0..).zip(constructors).map(arm).collect(), default: None }
    }

    fn view_of_fields(&mut self, labels: &[Label], forms: &[FormId], values: &[Atom]) -> Atom {
        // Labels are sorted, with the numbers first.
        let is_tuple =
            labels.len() > 1 && labels.last() == Some(&Label::Number(labels.len() as u32));
        let end = self.make("End", &[]);
        let end = self.bind(end);
        (0..labels.len()).rfold(end, |rest, at| {
            let label = self.text(&if is_tuple { String::new() } else { labels[at].to_string() });
            let view = self.view(forms[at], values[at]);
            let field = self.make("Field", &[label, view, rest]);
            self.bind(field)
        })
    }

    fn later(&mut self, build: impl FnOnce(&mut Self) -> Term) -> Term {
        let function = self.view_function(TypeId::UNIT, |this, _| build(this));
        self.make("Later", &[function])
    }

    /// Defines a function from `ty` to views.
    fn view_function(&mut self, ty: TypeId, build: impl FnOnce(&mut Self, Atom) -> Term) -> Atom {
        let (parameter, ty) =
            (self.builder.variable(self.names.argument, ty), self.viewer_type(ty));
        let function = self.builder.variable("view", ty);
        let body = self.body(|this| build(this, parameter.into()));
        self.builder.define(function, [parameter], body);
        function.into()
    }

    fn fixed(&mut self, text: &str) -> Term {
        let text = self.text(text);
        self.make("Text", &[text])
    }

    fn make(&mut self, constructor: &str, fields: &[Atom]) -> Term {
        let viewers = self.viewers();
        let (ty, constructor) = (viewers.view, viewers.constructors[constructor]);
        Term::Construct { ty, constructor, fields: fields.into() }
    }
}
