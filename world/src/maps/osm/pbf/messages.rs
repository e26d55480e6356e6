//! The Protocol Buffers messages of the PBF format, with only the fields that a map needs.
//!
//! The names and numbers are those of `fileformat.proto` and `osmformat.proto`. A list of messages is kept as bytes
//! and decoded one message at a time, which takes less memory.

use prost::Message;
use prost::bytes::Bytes;

#[derive(Message)]
pub(super) struct BlobHeader {
    #[prost(string, tag = "1")]
    pub(super) kind: String,
    #[prost(uint32, tag = "3")]
    pub(super) datasize: u32,
}

#[derive(Message)]
pub(super) struct Blob {
    #[prost(bytes = "bytes", optional, tag = "1")]
    pub(super) raw: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "3")]
    pub(super) zlib_data: Option<Bytes>,
}

#[derive(Message)]
pub(super) struct HeaderBlock {
    #[prost(message, optional, tag = "1")]
    pub(super) bbox: Option<HeaderBox>,
    #[prost(string, repeated, tag = "4")]
    pub(super) required_features: Vec<String>,
}

/// In nanodegrees.
#[derive(Message)]
pub(super) struct HeaderBox {
    #[prost(sint64, tag = "1")]
    pub(super) left: i64,
    #[prost(sint64, tag = "2")]
    pub(super) right: i64,
    #[prost(sint64, tag = "3")]
    pub(super) top: i64,
    #[prost(sint64, tag = "4")]
    pub(super) bottom: i64,
}

#[derive(Message)]
pub(super) struct PrimitiveBlock {
    #[prost(message, required, tag = "1")]
    pub(super) stringtable: StringTable,
    #[prost(bytes = "bytes", repeated, tag = "2")]
    pub(super) groups: Vec<Bytes>,
    /// The nanodegrees in a unit of longitude or latitude.
    #[prost(int32, optional, tag = "17", default = "100")]
    pub(super) granularity: Option<i32>,
    #[prost(int64, tag = "19")]
    pub(super) lat_offset: i64,
    #[prost(int64, tag = "20")]
    pub(super) lon_offset: i64,
}

#[derive(Message)]
pub(super) struct StringTable {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    pub(super) strings: Vec<Bytes>,
}

#[derive(Message)]
pub(super) struct PrimitiveGroup {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    pub(super) nodes: Vec<Bytes>,
    #[prost(message, optional, tag = "2")]
    pub(super) dense: Option<DenseNodes>,
    #[prost(bytes = "bytes", repeated, tag = "3")]
    pub(super) ways: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = "4")]
    pub(super) relations: Vec<Bytes>,
}

#[derive(Message)]
pub(super) struct Node {
    #[prost(sint64, tag = "1")]
    pub(super) id: i64,
    #[prost(uint32, repeated, tag = "2")]
    pub(super) keys: Vec<u32>,
    #[prost(uint32, repeated, tag = "3")]
    pub(super) vals: Vec<u32>,
    #[prost(sint64, tag = "8")]
    pub(super) lat: i64,
    #[prost(sint64, tag = "9")]
    pub(super) lon: i64,
}

/// Each id, latitude and longitude is the difference from the one before.
#[derive(Message)]
pub(super) struct DenseNodes {
    #[prost(sint64, repeated, tag = "1")]
    pub(super) id: Vec<i64>,
    #[prost(sint64, repeated, tag = "8")]
    pub(super) lat: Vec<i64>,
    #[prost(sint64, repeated, tag = "9")]
    pub(super) lon: Vec<i64>,
    /// Keys and values in turn, with a 0 after each node's.
    #[prost(uint32, repeated, tag = "10")]
    pub(super) keys_vals: Vec<u32>,
}

#[derive(Message)]
pub(super) struct Way {
    #[prost(int64, tag = "1")]
    pub(super) id: i64,
    #[prost(uint32, repeated, tag = "2")]
    pub(super) keys: Vec<u32>,
    #[prost(uint32, repeated, tag = "3")]
    pub(super) vals: Vec<u32>,
    /// Each is the difference from the one before.
    #[prost(sint64, repeated, tag = "8")]
    pub(super) refs: Vec<i64>,
}

#[derive(Message)]
pub(super) struct Relation {
    #[prost(uint32, repeated, tag = "2")]
    pub(super) keys: Vec<u32>,
    #[prost(uint32, repeated, tag = "3")]
    pub(super) vals: Vec<u32>,
    #[prost(uint32, repeated, tag = "8")]
    pub(super) roles_sid: Vec<u32>,
    /// Each is the difference from the one before.
    #[prost(sint64, repeated, tag = "9")]
    pub(super) memids: Vec<i64>,
    #[prost(uint32, repeated, tag = "10")]
    pub(super) types: Vec<u32>,
}

/// The value in `Relation::types` for a member that is a way.
pub(super) const WAY_MEMBER: u32 = 1;
