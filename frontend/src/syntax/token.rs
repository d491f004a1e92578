//! The tokens of Standard ML.

use flint_ir::{Name, Span};

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

/// Declares the tokens, giving the spelling of each fixed one just once.
macro_rules! tokens {
    ($($variant:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum TokenKind {
            /// An unqualified identifier other than `=` and `*`.
            Name(Name),
            /// A qualified identifier, which the parser splits.
            LongName,
            TypeVariable(Name),
            /// An index into the file's literals.
            Literal(u32),
            /// Text that is no token: an index into the file's lexical errors.
            Invalid(u32),
            EndOfFile,
            $($variant,)*
        }

        impl TokenKind {
            /// The reserved word or punctuation that is spelled `text`.
            pub(super) fn reserved(text: &str) -> Option<Self> {
                match text {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// How a message asks for this token.
            pub(super) fn description(self) -> &'static str {
                match self {
                    Self::Name(_) | Self::LongName => "an identifier",
                    Self::TypeVariable(_) => "a type variable",
                    Self::Literal(_) => "a constant",
                    Self::Invalid(_) => "something unreadable",
                    Self::EndOfFile => "the end of the file",
                    $(Self::$variant => concat!("`", $text, "`"),)*
                }
            }
        }
    };
}

tokens! {
    Abstype "abstype"  And "and"  AndAlso "andalso"  As "as"  Case "case"  Datatype "datatype"
    Do "do"  Else "else"  End "end"  Eqtype "eqtype"  Exception "exception"  Fn "fn"  Fun "fun"
    Functor "functor"  Handle "handle"  If "if"  In "in"  Include "include"  Infix "infix"
    Infixr "infixr"  Let "let"  Local "local"  Nonfix "nonfix"  Of "of"  Op "op"  Open "open"
    OrElse "orelse"  Raise "raise"  Rec "rec"  Sharing "sharing"  Sig "sig"  Signature "signature"
    Struct "struct"  Structure "structure"  Then "then"  Type "type"  Val "val"  Where "where"
    While "while"  With "with"  Withtype "withtype"

    Address "_address"  Export "_export"  Import "_import"  Overload "_overload"  Prim "_prim"
    Symbol "_symbol"

    LeftParenthesis "("  RightParenthesis ")"  LeftBracket "["  RightBracket "]"  LeftBrace "{"
    RightBrace "}"  HashBracket "#["  Comma ","  Semicolon ";"  Ellipsis "..."  Underscore "_"
    Colon ":"  Seal ":>"  Bar "|"  Equals "="  DoubleArrow "=>"  Arrow "->"  Hash "#"  Star "*"
}
