//! A script's limits, and what it is told when it passes one. `docs/scripts.md` lists them.

use crate::size::{MAX_DEPTH, Size};

pub(super) const MEGABYTE: usize = 1 << 20;
/// How deep a value may nest if it is kept or passed on.
pub(super) const MAX_NESTING: usize = 32;
pub(super) const MAX_BYTES_SENT_PER_TICK: usize = 4 * MEGABYTE;

const TEXT_BYTES_PER_ITEM: usize = 16;
const KEY_BYTES_PER_ITEM: usize = 100;
/// In a group of more agents than this, each may do less work in a tick, down to the same fraction of the whole.
const AGENTS_WITH_FULL_WORK: usize = 16;
/// What a group may keep, as a multiple of its `max_megabytes`.
const MEMORY_MULTIPLE: usize = 2;
/// However large its group, an agent may keep this much, and send this much in a tick.
pub(super) const LEAST_SHARE_BYTES: usize = 2048;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Budget {
    pub(super) operations: u64,
    pub(super) items: usize,
    /// The work of one tick. The limits on memory and output are multiples of it.
    pub(super) megabytes: usize,
    /// Whether there are no keys to raise it with.
    pub(super) is_fixed: bool,
}

/// A limit that a script has passed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Overrun {
    Operations,
    Work,
    Items,
    Depth,
    SentInTick,
    GroupSentInTick,
    Messages,
    Records,
}

impl Budget {
    /// The defaults of a role.
    pub(super) const ROLE: Self = Self { operations: 100_000, items: 10_000, megabytes: 64, is_fixed: false };
    /// Games, mutators and advisors look at every body, so they get more than a role does.
    pub(super) const RULES: Self =
        Self { operations: 1_000_000, items: 100_000, megabytes: 128, is_fixed: true };

    pub(super) fn bytes(&self) -> usize {
        self.megabytes.saturating_mul(MEGABYTE)
    }

    pub(super) fn text_bytes(&self) -> usize {
        self.items * TEXT_BYTES_PER_ITEM
    }

    /// The bytes that each of a group's `members` may copy and search in a tick.
    pub(super) fn work_share(&self, members: usize) -> usize {
        let divisor = members.div_ceil(AGENTS_WITH_FULL_WORK).clamp(1, AGENTS_WITH_FULL_WORK);
        self.bytes() / divisor
    }

    /// The bytes that each of a group's `members` may keep in `this`.
    pub(super) fn memory_share(&self, members: usize) -> usize {
        (self.bytes().saturating_mul(MEMORY_MULTIPLE) / members).max(LEAST_SHARE_BYTES)
    }

    /// Whether one value may be this large.
    pub(super) fn admits(&self, size: &Size) -> bool {
        size.elements <= self.items
            && size.entries <= self.items
            && size.text_bytes <= self.text_bytes()
            && size.key_bytes <= self.items * KEY_BYTES_PER_ITEM
    }

    pub(super) fn explain(&self, overrun: Overrun) -> String {
        let (cause, key) = match overrun {
            Overrun::Operations => (
                format!("the script used more than {} operations in one tick; end the loop", self.operations),
                "max_operations",
            ),
            Overrun::Items => (format!("a value grew beyond {} items; keep less", self.items), "max_items"),
            Overrun::Work => (
                "the script copied or searched more bytes than it may in one tick; work on smaller values".into(),
                "max_megabytes",
            ),
            Overrun::GroupSentInTick => {
                ("the script sent more than its share of one tick's messages; send less".into(), "max_megabytes")
            }
            Overrun::Messages => (
                "the script used up its allowance for messages, which count once for each receiver; send less".into(),
                "max_megabytes",
            ),
            Overrun::Records => (
                "the script used up its allowance for claims, events and new names; record less".into(),
                "max_megabytes",
            ),
            Overrun::Depth => return format!("a value nests more than {MAX_DEPTH} deep"),
            Overrun::SentInTick => {
                return format!("the script sent more than {} MB in one tick", MAX_BYTES_SENT_PER_TICK / MEGABYTE);
            }
        };
        self.with_remedy(&cause, key)
    }

    pub(super) fn with_remedy(&self, cause: &str, key: &str) -> String {
        if self.is_fixed { cause.to_owned() } else { format!("{cause}, or raise `{key}`") }
    }
}
