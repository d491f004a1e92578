//! Gives each instance of a datatype a declaration of its own, and drops what it does not need.
//!
//! ```text
//! before                                          after
//! data option[a] = NONE | SOME(a)                 data option = NONE | SOME(int)
//! data point = Point(real, real)
//! let some = option[int].SOME(1)                  let some = option.SOME(1)
//! let origin = point.Point(0.0, 0.0)              let origin = {0.0, 0.0}
//! ```
//!
//! A constructor that the program never builds goes, with the arms that match it. That is also why
//! a non-regular datatype gives only finitely many declarations. A datatype that is left with one
//! constructor becomes a record, or its one field, unless it would then contain itself. Once an
//! instance has its own declaration, later passes can choose a representation for it alone.
//!
//! Shared code must agree with its callers on every type that it can see inside. So a datatype
//! that is used at a type variable anywhere keeps its one declaration, and while any abstraction
//! or package remains, no type of kind `box` is made a number.

mod translation;

use flint_ir::{
    Arm, Atom, Binding, BodyId, Diagnostic, Operation, Pass, Pattern, Primitive, Program, Report,
    Rewrite, Rewriter, Term, Type, TypeConverter, TypeId, Variable,
};

use self::translation::{Representation, Translation};

/// Specialises datatypes, and removes constructors that are never built or that stand alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Datatypes;

impl Pass for Datatypes {
    fn name(&self) -> &'static str {
        "datatypes"
    }

    fn description(&self) -> &'static str {
        "give each datatype instance a declaration with only the constructors that it needs"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let mut translation = Translation::new(program);
        Rewriter::convert(program, &mut translation);
        translation.explain(program, report);
        Ok(())
    }
}

impl Rewrite for Translation {
    fn convert_type(&mut self, converter: &mut TypeConverter, ty: TypeId) -> TypeId {
        self.translate(converter, ty)
    }

    /// Copies are kept as bindings, since a datatype and its one field differ in their former types.
    fn binding(&mut self, rewriter: &mut Rewriter, Binding { variables, term }: Binding) {
        let term = self.term(rewriter, term);
        rewriter.append(Binding { variables, term });
    }

    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        match term {
            Term::Construct { ty, constructor, fields } => match self.representation(ty) {
                Representation::Field => Term::Return(fields),
                Representation::Record => Term::Record(fields),
                Representation::Declared => {
                    let constructor = self.position(ty, constructor).expect("it is built");
                    rewriter.descend(self, Term::Construct { ty, constructor, fields })
                }
            },
            Term::Switch { scrutinee: Atom::Variable(scrutinee), arms, default } => {
                self.switch(rewriter, scrutinee, arms, default)
            }
            _ => {
                let mut term = rewriter.descend(self, term);
                if let Term::Primitive(test) | Term::Branch { test, .. } = &mut term {
                    compare_numbers(rewriter, test);
                }
                term
            }
        }
    }
}

impl Translation {
    fn switch(
        &mut self,
        rewriter: &mut Rewriter,
        scrutinee: Variable,
        mut arms: Vec<Arm>,
        default: Option<BodyId>,
    ) -> Term {
        let ty = rewriter.former_type(scrutinee);
        arms.retain_mut(|arm| match &mut arm.pattern {
            Pattern::Constructor(constructor) => {
                self.position(ty, *constructor).map(|new| *constructor = new).is_some()
            }
            Pattern::Int(_) | Pattern::Exception(_) => true,
        });
        let representation = self.representation(ty);
        match (arms.first(), default) {
            (None, None) => Term::Unreachable,
            (None, Some(default)) => rewriter.splice(self, default),
            (Some(arm), _) if representation != Representation::Declared => {
                rewriter.convert_variables(self, &arm.fields);
                for (&variable, field) in arm.fields.iter().zip(0..) {
                    let term = match representation {
                        Representation::Field => Term::value(scrutinee),
                        _ => Term::Select { record: scrutinee.into(), field },
                    };
                    rewriter.push([variable], term);
                }
                rewriter.splice(self, arm.body)
            }
            (Some(_), _) => {
                let default = default.filter(|_| self.count(ty) != Some(arms.len()));
                rewriter.descend(self, Term::Switch { scrutinee: scrutinee.into(), arms, default })
            }
        }
    }
}

/// Where a box has become an integer, `same` is the equality that later passes know best.
fn compare_numbers(rewriter: &Rewriter, test: &mut Operation) {
    let types = &rewriter.program.types;
    if test.primitive == Primitive::Same && matches!(types[types[test.types][0]], Type::Int(_)) {
        test.primitive = Primitive::IntEqual;
    }
}
