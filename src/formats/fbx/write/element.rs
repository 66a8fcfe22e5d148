//! FBX's tree of named elements, and its binary form.

use std::io::Cursor;

use fbxcel::low::FbxVersion;
use fbxcel::low::v7400::AttributeValue;
use fbxcel::writer::v7400::binary::{FbxFooter, Result, Writer};
use glam::DVec3;

// Autodesk's SDK loads an empty scene, silently, unless these three agree. They are fixed, so that the same
// input gives the same bytes.
const FILE_ID: &[u8; 16] = b"\x28\xb3\x2a\xeb\xb6\x24\xcc\xc2\xbf\xc8\xb0\x2a\xa9\x2b\xfc\xf1";
const CREATION_TIME: &str = "1970-01-01 10:00:00:000";
const FOOTER_ID: &[u8; 16] = b"\xfa\xbc\xab\x09\xd0\xc8\xd4\x66\xb1\x76\xfb\x83\x1c\xf7\x26\x7e";

pub(super) struct Element {
    pub name: &'static str,
    values: Vec<AttributeValue>,
    children: Vec<Element>,
}

impl Element {
    pub fn new(name: &'static str) -> Self {
        Self { name, values: Vec::new(), children: Vec::new() }
    }

    pub fn value(mut self, value: impl Into<AttributeValue>) -> Self {
        self.values.push(value.into());
        self
    }

    pub fn with(mut self, children: impl IntoIterator<Item = Element>) -> Self {
        self.children.extend(children);
        self
    }

    fn write(&self, writer: &mut Writer<Cursor<Vec<u8>>>) -> Result<()> {
        let mut out = writer.new_node(self.name)?;
        for value in &self.values {
            match value {
                AttributeValue::Bool(value) => out.append_bool(*value),
                AttributeValue::I16(value) => out.append_i16(*value),
                AttributeValue::I32(value) => out.append_i32(*value),
                AttributeValue::I64(value) => out.append_i64(*value),
                AttributeValue::F32(value) => out.append_f32(*value),
                AttributeValue::F64(value) => out.append_f64(*value),
                AttributeValue::ArrBool(values) => {
                    out.append_arr_bool_from_iter(None, values.iter().copied())
                }
                AttributeValue::ArrI32(values) => out.append_arr_i32_from_iter(None, values.iter().copied()),
                AttributeValue::ArrI64(values) => out.append_arr_i64_from_iter(None, values.iter().copied()),
                AttributeValue::ArrF32(values) => out.append_arr_f32_from_iter(None, values.iter().copied()),
                AttributeValue::ArrF64(values) => out.append_arr_f64_from_iter(None, values.iter().copied()),
                AttributeValue::String(text) => out.append_string_direct(text),
                AttributeValue::Binary(bytes) => out.append_binary_direct(bytes),
            }?;
        }
        self.children.iter().try_for_each(|child| child.write(writer))?;
        writer.close_node()
    }
}

/// An element with one value and no children.
pub(super) fn field(name: &'static str, value: impl Into<AttributeValue>) -> Element {
    Element::new(name).value(value)
}

pub(super) fn properties(list: impl IntoIterator<Item = Element>) -> Element {
    Element::new("Properties70").with(list)
}

/// A property still without its value. The flags are `A` for animatable, `+` for animated and `U` for user-made.
pub(super) fn property(name: &str, kind: &str, flags: &str) -> Element {
    let label = match kind {
        "int" => "Integer",
        "double" => "Number",
        "KTime" => "Time",
        "Vector3D" => "Vector",
        _ => "",
    };
    field("P", name).value(kind).value(label).value(flags)
}

pub(super) fn vector(name: &str, kind: &str, flags: &str, value: DVec3) -> Element {
    property(name, kind, flags).value(value.x).value(value.y).value(value.z)
}

/// A whole FBX 7.4 file: the header, then `sections`.
pub(super) fn to_bytes(sections: impl IntoIterator<Item = Element>) -> Result<Vec<u8>> {
    let creator = || field("Creator", concat!("clipwright ", env!("CARGO_PKG_VERSION")));
    let stamp = [("Version", 1000), ("Year", 1970), ("Month", 1), ("Day", 1), ("Hour", 10)];
    let stamp = stamp.into_iter().chain(["Minute", "Second", "Millisecond"].map(|name| (name, 0)));
    let header = [
        Element::new("FBXHeaderExtension").with([
            field("FBXHeaderVersion", 1003),
            field("FBXVersion", 7400),
            field("EncryptionType", 0),
            Element::new("CreationTimeStamp").with(stamp.map(|(name, value)| field(name, value))),
            creator(),
        ]),
        field("FileId", FILE_ID.to_vec()),
        field("CreationTime", CREATION_TIME),
        creator(),
    ];
    let mut writer = Writer::new(Cursor::new(Vec::new()), FbxVersion::V7_4)?;
    header.into_iter().chain(sections).try_for_each(|section| section.write(&mut writer))?;
    Ok(writer.finalize(&FbxFooter { unknown1: Some(FOOTER_ID), ..FbxFooter::default() })?.into_inner())
}
