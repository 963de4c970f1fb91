//! The grammar of `${…}`, which Flux and clusterctl share.

use std::ops::Range;

use crate::limits;

pub(super) enum Token<'a> {
    /// `$$`, which stands for `$`.
    Dollar,
    Expression(Expression<'a>),
    /// A `${` that begins no expression, with the reason.
    Malformed(&'static str),
}

pub(super) struct Expression<'a> {
    pub name: &'a str,
    pub operation: Operation<'a>,
}

pub(super) enum Operation<'a> {
    Value,
    Length,
    /// `=`, `:=`, `:-`, and also `:+` and `:?`, which both tools treat as defaults.
    Default(Vec<Argument<'a>>),
    Substring {
        offset: Argument<'a>,
        length: Option<Argument<'a>>,
    },
    Case {
        upper: bool,
        all: bool,
    },
    Trim {
        suffix: bool,
        longest: bool,
        pattern: Argument<'a>,
    },
    Replace {
        place: Place,
        from: Argument<'a>,
        to: Option<Argument<'a>>,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    First,
    All,
    Start,
    End,
}

pub(super) enum Argument<'a> {
    Text(String),
    Nested(Box<Expression<'a>>),
}

/// Every `$$` and `${` of a text, in order. `allow_spaces` accepts `${ NAME }`, as clusterctl does.
pub(super) fn scan(text: &str, allow_spaces: bool) -> impl Iterator<Item = (Range<usize>, Token<'_>)> {
    let mut position = 0;
    std::iter::from_fn(move || {
        loop {
            let start = position + memchr::memchr(b'$', &text.as_bytes()[position..])?;
            let mut cursor = Cursor { rest: &text[start + 1..], allow_spaces };
            let token = if cursor.eat("$") {
                Some(Token::Dollar)
            } else if cursor.eat("{") {
                Some(cursor.expression(1).map_or_else(Token::Malformed, Token::Expression))
            } else {
                None
            };
            position = text.len() - cursor.rest.len();
            if let Some(token) = token {
                return Some((start..position, token));
            }
        }
    })
}

struct Cursor<'a> {
    rest: &'a str,
    allow_spaces: bool,
}

type Parse<T> = Result<T, &'static str>;

impl<'a> Cursor<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Reads what follows `${`, up to and including its `}`.
    fn expression(&mut self, depth: usize) -> Parse<Expression<'a>> {
        if depth > limits::VARIABLE_DEPTH {
            return Err("it nests past the limit of 16 levels");
        }
        let is_length = self.eat("#");
        let name = self.name()?;
        let operation = if is_length { Operation::Length } else { self.operation(depth)? };
        if self.eat("}") {
            Ok(Expression { name, operation })
        } else {
            Err("a `}` or a known operator must follow the name")
        }
    }

    fn name(&mut self) -> Parse<&'a str> {
        let blanks: &[char] = if self.allow_spaces { &[' ', '\t'] } else { &[] };
        let text = self.rest.trim_start_matches(blanks);
        let end = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len());
        if end == 0 {
            return Err("a name of letters, digits and `_` must follow `${`");
        }
        self.rest = text[end..].trim_start_matches(blanks);
        Ok(&text[..end])
    }

    fn operation(&mut self, depth: usize) -> Parse<Operation<'a>> {
        const OPERATORS: [&str; 18] =
            [":=", ":-", ":+", ":?", "=", ":", "^^", "^", ",,", ",", "##", "#", "%%", "%", "//", "/#", "/%", "/"];
        let Some(operator) = OPERATORS.into_iter().find(|operator| self.eat(operator)) else {
            return Ok(Operation::Value);
        };
        let doubled = operator.len() == 2;
        match operator {
            ":" => self.substring(depth),
            "^" | "^^" | "," | ",," => Ok(Operation::Case { upper: operator.starts_with('^'), all: doubled }),
            "#" | "##" | "%" | "%%" => {
                let pattern = self.argument(&['}'], false, depth)?;
                Ok(Operation::Trim { suffix: operator.starts_with('%'), longest: doubled, pattern })
            }
            "/" => self.replace(Place::First, depth),
            "//" => self.replace(Place::All, depth),
            "/#" => self.replace(Place::Start, depth),
            "/%" => self.replace(Place::End, depth),
            _ => self.default(depth),
        }
    }

    fn default(&mut self, depth: usize) -> Parse<Operation<'a>> {
        let mut parts = Vec::new();
        while !self.rest.starts_with('}') {
            parts.push(self.argument(&['}'], false, depth)?);
        }
        Ok(Operation::Default(parts))
    }

    fn substring(&mut self, depth: usize) -> Parse<Operation<'a>> {
        let offset = self.argument(&[':', '}'], false, depth)?;
        let length = self.eat(":").then(|| self.argument(&['}'], false, depth)).transpose()?;
        Ok(Operation::Substring { offset, length })
    }

    fn replace(&mut self, place: Place, depth: usize) -> Parse<Operation<'a>> {
        let from = self.argument(&['/'], true, depth)?;
        if !self.eat("/") {
            return Err("a replacement needs its second `/`");
        }
        self.rest = self.rest.trim_start_matches('/');
        let to = (!self.rest.starts_with('}')).then(|| self.argument(&['}'], true, depth)).transpose()?;
        Ok(Operation::Replace { place, from, to })
    }

    /// One nested expression, or text up to the next of them or of `ends`.
    fn argument(&mut self, ends: &[char], has_escapes: bool, depth: usize) -> Parse<Argument<'a>> {
        if self.eat("${") {
            return Ok(Argument::Nested(Box::new(self.expression(depth + 1)?)));
        }
        let mut text = String::new();
        while let Some(next) = self.rest.chars().next().filter(|_| !self.rest.starts_with("${")) {
            let is_escape = has_escapes && ["\\/", "\\\\", "$$"].iter().any(|escape| self.rest.starts_with(escape));
            if is_escape {
                text.push_str(&self.rest[1..2]);
                self.rest = &self.rest[2..];
            } else if ends.contains(&next) {
                break;
            } else {
                text.push(next);
                self.rest = &self.rest[next.len_utf8()..];
            }
        }
        match text.is_empty() {
            false => Ok(Argument::Text(text)),
            true if self.rest.is_empty() => Err("its `}` is missing"),
            true => Err("its operator lacks an argument"),
        }
    }
}
