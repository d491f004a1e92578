//! The C symbols that a program uses or defines, and the words of static data that serve them.

use std::collections::BTreeMap;

use flint_abi::RootRange;
use flint_cps::{Contents, Operation, Program, StaticId, Value};
use flint_ir::{Name, Primitive, Span};
use hashbrown::HashMap;
use rayon::prelude::*;

use crate::Error;
use crate::elf::{Image, ImportedSymbol, Symbol};
use crate::emit::exported_function;

#[derive(Default)]
pub(crate) struct Foreign {
    /// For each symbol that is used, the word that holds its address, and the first use.
    imports: BTreeMap<Name, (u32, Span)>,
    /// For each function that is defined, the root that holds its closure.
    functions: BTreeMap<Name, u32>,
    variables: BTreeMap<Name, u32>,
    /// The strings that are names of symbols.
    names: HashMap<StaticId, Name>,
    /// Whether another phrase may define functions.
    is_open: bool,
}

impl Foreign {
    /// Finds the symbols, and gives each the word that `take_word` supplies.
    pub(super) fn new(
        program: &Program,
        mut take_word: impl FnMut() -> u32,
    ) -> Result<Self, Error> {
        use Primitive::{ForeignAddress, ForeignDefine, ForeignExport};
        let functions: Vec<_> = program.functions.values().collect();
        let statements = functions.par_iter().flat_map_iter(|&function| {
            let statements = function.continuations.values().flat_map(|block| &block.statements);
            statements.map(move |statement| (function, statement))
        });
        let mentions: Vec<_> = statements
            .filter(|(_, statement)| {
                matches!(
                    statement.operation,
                    Operation::Foreign { .. }
                        | Operation::Primitive {
                            primitive: ForeignAddress | ForeignDefine | ForeignExport,
                            ..
                        }
                )
            })
            .collect();

        let mut foreign = Self { is_open: program.is_open, ..Self::default() };
        for (function, statement) in mentions {
            let (primitive, name) = match statement.operation {
                Operation::Foreign { symbol, .. } if symbol.as_str() != Primitive::INDIRECT => {
                    (ForeignAddress, symbol)
                }
                Operation::Primitive { primitive, ref operands } => {
                    let unnamed =
                        Error::SymbolNotConstant { function: function.name, span: function.span };
                    let Value::Static { object, .. } = operands[0] else { return Err(unnamed) };
                    let Contents::String(bytes) = &program[object].contents else {
                        return Err(unnamed);
                    };
                    (
                        primitive,
                        *foreign
                            .names
                            .entry(object)
                            .or_insert(Name::new(&String::from_utf8_lossy(bytes))),
                    )
                }
                _ => continue,
            };
            let words = match primitive {
                ForeignDefine => &mut foreign.variables,
                ForeignExport => &mut foreign.functions,
                _ => {
                    let span = statement.span.or(function.span);
                    foreign.imports.entry(name).or_insert_with(|| (take_word(), span));
                    continue;
                }
            };
            words.entry(name).or_insert_with(&mut take_word);
        }
        Ok(foreign)
    }

    /// The symbol that the first operand of a `c.*` primitive names.
    pub(crate) fn name(&self, operand: Value) -> Name {
        let Value::Static { object, .. } = operand else {
            unreachable!("every name is a constant")
        };
        self.names[&object]
    }

    pub(crate) fn import(&self, symbol: Name) -> u32 {
        self.imports[&symbol].0
    }

    pub(crate) fn closure(&self, symbol: Name) -> u32 {
        self.functions[&symbol]
    }

    /// Whether C can call the program.
    pub(crate) fn has_exports(&self) -> bool {
        self.is_open || !self.functions.is_empty()
    }

    /// Gives `image` its exports, with their code, and imports whatever it does not define itself.
    pub(super) fn write(&self, image: &mut Image) {
        let mut defined = BTreeMap::new();
        for (&name, &closure) in &self.functions {
            let (address, code) =
                (image.origin.code + image.code.len() as u32, exported_function(closure));
            defined.insert(name, (address, code.len() as u32));
            image.code.extend(code);
            image.roots.push(RootRange { address: closure, words: 1 });
        }
        defined.extend(self.variables.iter().map(|(&name, &address)| (name, (address, 8))));

        for (name, &(word, span)) in &self.imports {
            match defined.get(name) {
                Some(&(address, _)) => image.bind(word, address),
                None => image.imports.push(ImportedSymbol { name: name.to_string(), word, span }),
            }
        }
        image.exports = defined
            .into_iter()
            .map(|(name, (address, size))| Symbol { name: name.to_string(), address, size })
            .collect();
        image.symbols.extend(image.exports.iter().cloned());
    }
}
