//! One view of built-in schemas and of those in CRDs, which are read where they lie.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use dunnage_manifest::{KubernetesVersion, Node, Value, quantity};

use super::built_in::{Definition, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    String,
    Integer,
    Number,
    Boolean,
    IntOrString,
    Quantity,
    Base64,
}

impl Scalar {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "string" => Self::String,
            "integer" => Self::Integer,
            "number" => Self::Number,
            "boolean" => Self::Boolean,
            "int-or-string" => Self::IntOrString,
            "quantity" => Self::Quantity,
            "base64" => Self::Base64,
            _ => return None,
        })
    }

    pub fn accepts(self, node: &Node) -> bool {
        match (self, &node.value) {
            (Self::Quantity, Value::String(text)) => quantity::parse(text.trim()).is_some(),
            (Self::Base64, Value::String(text)) => {
                // Go's decoder skips line breaks, and does not mind the bits that padding leaves over.
                let decoded = BASE64_STANDARD.decode(text.replace(['\r', '\n'], ""));
                matches!(decoded, Ok(_) | Err(base64::DecodeError::InvalidLastSymbol { .. }))
            }
            (Self::String | Self::IntOrString, Value::String(_))
            | (Self::Integer | Self::Number | Self::IntOrString | Self::Quantity, Value::Int(_))
            | (Self::Number | Self::Quantity, Value::Float(_))
            | (Self::Boolean, Value::Bool(_)) => true,
            _ => false,
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::String => "a string",
            Self::Integer => "an integer",
            Self::Number => "a number",
            Self::Boolean => "a boolean",
            Self::IntOrString => "an integer or a string",
            Self::Quantity => "a quantity, such as 100m or 64Mi",
            Self::Base64 => "base64 text",
        }
    }
}

#[derive(Clone, Copy)]
pub enum Schema<'a> {
    BuiltIn(&'static Type),
    Definition(&'static Definition),
    Custom(&'a Node),
}

pub enum Shape<'a> {
    Any,
    Scalar(Scalar),
    List(Schema<'a>),
    /// Any keys, with values of one schema.
    Map(Schema<'a>),
    Object(Fields<'a>),
}

#[derive(Clone, Copy)]
pub enum Fields<'a> {
    BuiltIn(&'static Definition),
    Custom(&'a Node),
}

impl<'a> Schema<'a> {
    pub fn shape(self) -> Shape<'a> {
        match self {
            Self::BuiltIn(Type::Any) => Shape::Any,
            Self::BuiltIn(Type::Scalar(scalar)) => Shape::Scalar(*scalar),
            Self::BuiltIn(Type::Choice(_)) => Shape::Scalar(Scalar::String),
            Self::BuiltIn(Type::List(item)) => Shape::List(Self::BuiltIn(item)),
            Self::BuiltIn(Type::Map(value)) => Shape::Map(Self::BuiltIn(value)),
            Self::BuiltIn(&Type::Object(definition)) | Self::Definition(definition) => {
                Shape::Object(Fields::BuiltIn(definition))
            }
            Self::Custom(schema) => custom_shape(schema),
        }
    }

    /// The only strings that it takes; empty if it takes any.
    pub fn choices(self) -> Vec<&'a str> {
        match self {
            Self::BuiltIn(Type::Choice(choices)) => choices.clone(),
            Self::Custom(schema) => schema["enum"].strings().collect(),
            _ => Vec::new(),
        }
    }
}

fn custom_shape(schema: &Node) -> Shape<'_> {
    let values = &schema["additionalProperties"];
    match schema["type"].text() {
        _ if schema["x-kubernetes-int-or-string"].as_bool() == Some(true) => Shape::Scalar(Scalar::IntOrString),
        "array" => Shape::List(Schema::Custom(&schema["items"])),
        "object" if values.is_map() => Shape::Map(Schema::Custom(values)),
        "object" => Shape::Object(Fields::Custom(schema)),
        other => Scalar::named(other).map_or(Shape::Any, Shape::Scalar),
    }
}

impl<'a> Fields<'a> {
    /// A field's schema, and a version before which it does not exist.
    pub fn get(self, name: &str) -> Option<(Schema<'a>, Option<KubernetesVersion>)> {
        match self {
            Self::BuiltIn(definition) => {
                let field = definition.fields().iter().find(|field| field.name == name)?;
                Some((Schema::BuiltIn(&field.kind), field.since))
            }
            // The API server knows what metadata is, whatever a CRD says of it.
            Self::Custom(_) if name == "metadata" && self.has("x-kubernetes-embedded-resource") => None,
            Self::Custom(schema) => Some((Schema::Custom(schema["properties"].get(name)?), None)),
        }
    }

    pub fn names(self) -> Vec<&'a str> {
        match self {
            Self::BuiltIn(definition) => definition.fields().iter().map(|field| field.name).collect(),
            Self::Custom(schema) => schema["properties"].entries().iter().map(|it| it.key.as_str()).collect(),
        }
    }

    /// The required fields that `node` lacks, and that have no default.
    pub fn missing_from(self, node: &Node) -> Vec<&'a str> {
        let lacks = |name: &&str| node.get(name).is_none();
        match self {
            Self::BuiltIn(definition) => {
                let required = definition.fields().iter().filter(|field| field.is_required);
                required.map(|field| field.name).filter(lacks).collect()
            }
            Self::Custom(schema) => {
                let is_filled_in = |name: &str| {
                    let field = &schema["properties"][name];
                    field.get("default").is_some()
                        || field["nullable"].as_bool() == Some(true) && node.entry(name).is_some()
                };
                schema["required"].strings().filter(lacks).filter(|name| !is_filled_in(name)).collect()
            }
        }
    }

    /// Whether it keeps a field that it does not describe.
    pub fn tolerates(self, name: &str) -> bool {
        self.has("x-kubernetes-preserve-unknown-fields")
            || self.has("additionalProperties")
            || self.has("x-kubernetes-embedded-resource") && matches!(name, "apiVersion" | "kind" | "metadata")
    }

    fn has(self, switch: &str) -> bool {
        matches!(self, Self::Custom(schema) if schema[switch].as_bool() == Some(true))
    }
}
