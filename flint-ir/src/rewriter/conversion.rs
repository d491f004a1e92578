//! Carrying a pass's map of types through variables, terms and datatypes.

use super::{Rewrite, Rewriter};
use crate::{
    Atom, Datatype, DatatypeId, Operation, Primitive, Program, SideTable, Term, Type, TypeId,
    TypeList, Types, Variable, VariableMap,
};

impl Rewriter<'_> {
    /// Rewrites a whole program, and changes its types as [`Rewrite::convert_type`] says.
    ///
    /// - A variable has its new type by the time that a hook sees it, and keeps its
    ///   [former](Self::former_type) one for reference.
    /// - A term's own types are converted, as its bodies are, by [`descend`](Self::descend). So a
    ///   hook sees the old term, and either descends or writes new code with new types.
    /// - The declarations of datatypes are converted [last](TypeConverter::descend).
    ///
    /// What is left to the pass is the terms that build and use the values whose form it changes,
    /// constants among them. This one makes each `ref` an array of one element:
    ///
    /// ```
    /// use flint_ir::{Primitive, Rewrite, Rewriter, Term, Type, TypeConverter, TypeId};
    ///
    /// struct Arrays;
    ///
    /// impl Rewrite for Arrays {
    ///     fn convert_type(&mut self, converter: &mut TypeConverter, ty: TypeId) -> TypeId {
    ///         let ty = converter.descend(self, ty);
    ///         let Type::Ref(contents) = converter.types[ty] else { return ty };
    ///         converter.types.intern(Type::Array(contents))
    ///     }
    ///
    ///     fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
    ///         let mut term = rewriter.descend(self, term);
    ///         let Term::Primitive(operation) = &mut term else { return term };
    ///         let (primitive, position, number) = match operation.primitive {
    ///             Primitive::RefNew => (Primitive::ArrayNew, 0, 1),
    ///             Primitive::RefGet => (Primitive::ArrayGet, 1, 0),
    ///             Primitive::RefSet => (Primitive::ArraySet, 1, 0),
    ///             _ => return term,
    ///         };
    ///         operation.primitive = primitive;
    ///         operation.operands.insert(position, rewriter.program.constants.int(number));
    ///         term
    ///     }
    /// }
    ///
    /// let mut program = flint_ir::parse("data box a = Box(ref a)  Box(ref.new(ref.new(7)))")?;
    /// Rewriter::convert(&mut program, &mut Arrays);
    /// assert!(flint_ir::check(&program).is_ok());
    /// assert!(program.to_string().starts_with("data box a = Box(array a)"));
    /// # Ok::<(), flint_ir::ParseError>(())
    /// ```
    pub fn convert(program: &mut Program, pass: &mut impl Rewrite) {
        let mut rewriter = Rewriter::new(program);
        rewriter.conversion = Some(Conversion::default());
        rewriter.rewrite_main(pass);
        rewriter.converter().finish(pass);
    }

    /// What converts the types of the old code.
    ///
    /// # Panics
    ///
    /// Unless the pass was started by [`convert`](Self::convert).
    pub fn converter(&mut self) -> TypeConverter<'_> {
        let conversion = self.conversion.as_mut().expect("`Rewriter::convert` runs the pass");
        TypeConverter { types: &mut self.builder.program.types, conversion }
    }

    /// The type that an operand had before it was converted, as it is written here. A constant, or a
    /// variable that the pass has made, has only the one type.
    pub fn former_type(&mut self, atom: impl Into<Atom>) -> TypeId {
        let (atom, here) = (atom.into(), self.depth());
        if let Atom::Variable(variable) = atom
            && let Some(former) = self.converter().conversion.former[variable]
        {
            let depth = self.program[variable].depth;
            return self.program.types.shift(former, depth, here);
        }
        self.type_of(atom)
    }

    /// Converts the types of variables of the old code that the pass binds by itself. Those of a
    /// binding that it is given, or of a body that it [enters](Self::enter), are converted already.
    #[inline]
    pub fn convert_variables(&mut self, pass: &mut impl Rewrite, variables: &[Variable]) {
        if self.conversion.is_some() {
            self.convert_each(pass, variables);
        }
    }

    /// Apart, so that the passes which convert nothing pay for no call.
    #[inline(never)]
    fn convert_each(&mut self, pass: &mut impl Rewrite, variables: &[Variable]) {
        for &variable in variables {
            let former = self.program[variable].ty;
            self.converter().conversion.former[variable] = Some(former);
            self.program[variable].ty = self.converter().convert(pass, former);
        }
    }

    pub(super) fn convert_term(&mut self, pass: &mut impl Rewrite, term: &mut Term) {
        // This type argument describes a call of C, and is no type of a value.
        let is_signature =
            matches!(term, Term::Primitive(Operation { primitive: Primitive::Foreign { .. }, .. }));
        let TypeConverter { types, conversion } = self.converter();
        term.map_types(types, |types, ty| {
            let mut converter = TypeConverter { types, conversion };
            if is_signature { converter.descend(pass, ty) } else { converter.convert(pass, ty) }
        });
    }
}

/// Converts types for a pass that [changes them](Rewriter::convert). The pass's
/// [hook](Rewrite::convert_type) is asked once about each type, however often that occurs.
pub struct TypeConverter<'a> {
    /// The table that holds the old types and the new.
    pub types: &'a mut Types,
    conversion: &'a mut Conversion,
}

/// What a conversion has done so far.
#[derive(Default)]
pub(super) struct Conversion {
    /// The image of each type, by its index.
    images: Vec<Option<TypeId>>,
    /// The types that variables had.
    former: VariableMap<Option<TypeId>>,
    is_kept: SideTable<Datatype, bool>,
    /// The datatypes that the new program mentions, in the order in which they were met.
    kept: Vec<DatatypeId>,
}

impl TypeConverter<'_> {
    /// What a type of the old code is in the new.
    pub fn convert(&mut self, pass: &mut impl Rewrite, ty: TypeId) -> TypeId {
        if let Some(&Some(image)) = self.conversion.images.get(ty.index()) {
            return image;
        }
        let image = pass.convert_type(self, ty);
        self.conversion.images.resize(self.types.count(), None);
        self.conversion.images[ty.index()] = Some(image);
        image
    }

    /// [`convert`](Self::convert) for each type of a list.
    pub fn convert_list(&mut self, pass: &mut impl Rewrite, list: TypeList) -> TypeList {
        let mut types = self.types.to_vec(list);
        types.iter_mut().for_each(|ty| *ty = self.convert(pass, *ty));
        self.types.list(&types)
    }

    /// Keeps the outermost node of a type, and converts its parts.
    ///
    /// A datatype that is kept has the fields of its declaration converted when the pass ends, so
    /// until then they read as they did. That goes for a datatype that the hook has just declared,
    /// too: write its fields with old types, and a recursive type needs no care.
    pub fn descend(&mut self, pass: &mut impl Rewrite, ty: TypeId) -> TypeId {
        if let Type::Data(datatype, _) = self.types[ty]
            && !std::mem::replace(&mut self.conversion.is_kept[datatype], true)
        {
            self.conversion.kept.push(datatype);
        }
        let mut parts = self.types.parts(ty);
        parts.iter_mut().for_each(|part| *part = self.convert(pass, *part));
        self.types.with_parts(ty, &parts)
    }

    /// Converts the declarations that are kept, which may bring in more. None changes until all are
    /// converted, since the hook may read them.
    fn finish(&mut self, pass: &mut impl Rewrite) {
        let mut converted = Vec::new();
        while let Some(&datatype) = self.conversion.kept.get(converted.len()) {
            let mut constructors = self.types[datatype].constructors.clone();
            for constructor in &mut constructors {
                constructor.fields = self.convert_list(pass, constructor.fields);
            }
            converted.push((datatype, constructors));
        }
        for (datatype, constructors) in converted {
            self.types[datatype].constructors = constructors;
        }
    }
}
