//! A script's limits, and what it is told when it passes one. `docs/scripts.md` lists them.

use crate::size::{MAX_DEPTH, Size};

pub(crate) const KILOBYTE: usize = 1 << 10;
pub(crate) const MEGABYTE: usize = 1 << 20;
/// How deep a value may nest if it is kept or passed to the platform.
pub(crate) const MAX_KEPT_DEPTH: usize = 32;
/// How much JSON one agent may send in a tick.
pub(crate) const MAX_BYTES_SENT_PER_TICK: usize = 4 * MEGABYTE;

/// For each of its `max_items`, a value may have this much text, and this much in the keys of maps.
const TEXT_BYTES_PER_ITEM: usize = 16;
const KEY_BYTES_PER_ITEM: usize = 100;
/// In a group of more agents than this, each may do less work in a tick, down to one part in this many.
const AGENTS_WITH_FULL_WORK: usize = 16;
/// What a group may keep in `this`, as a multiple of [`GroupShare::bytes`].
const MEMORY_MULTIPLE: usize = 2;
/// What a group may have in the post in one tick, as a multiple of [`GroupShare::bytes`].
const POST_MULTIPLE: usize = 2;
/// Constants may take only one part in this many of [`GroupShare::bytes`], since each thread has a copy.
const CONSTANTS_DIVISOR: usize = 4;
/// However large its group, an agent may keep this much, and send this much in a tick.
const MIN_SHARE_BYTES: usize = 2 * KILOBYTE;

/// The limits that a society sets for a script.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Budget {
    /// Rhai's operations in one tick.
    pub(crate) operations: u64,
    /// The elements, and the entries, of any one value.
    pub(crate) items: usize,
    /// The work of one tick. The limits on memory and output are multiples of this figure.
    pub(crate) megabytes: usize,
    /// Whether the society has no keys with which to raise these limits.
    pub(crate) is_fixed: bool,
}

/// A limit that a script has passed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Overrun {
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
    pub(crate) const ROLE: Self = Self { operations: 100_000, items: 10_000, megabytes: 64, is_fixed: false };
    /// Games, mutators and advisors look at every body, so they get more than a role does.
    pub(crate) const RULES: Self =
        Self { operations: 1_000_000, items: 100_000, megabytes: 128, is_fixed: true };
    /// A larger budget could stall the run or exhaust the machine, so it needs `--trust`.
    pub(crate) const MAX_UNTRUSTED: Self =
        Self { operations: 10_000_000, items: 1_000_000, megabytes: 256, is_fixed: false };
    /// The largest budget that `--trust` allows.
    pub(crate) const MAX_TRUSTED: Self =
        Self { operations: 1_000_000_000, items: 10_000_000, megabytes: 1_000_000, is_fixed: false };

    pub(crate) fn bytes(&self) -> usize {
        self.megabytes.saturating_mul(MEGABYTE)
    }

    /// How much text one value may hold.
    pub(crate) fn text_bytes(&self) -> usize {
        self.items * TEXT_BYTES_PER_ITEM
    }

    /// The bytes that each of so many scripts in a group may copy and search in a tick.
    pub(crate) fn work_bytes(&self, scripts: usize) -> usize {
        let divisor = scripts.div_ceil(AGENTS_WITH_FULL_WORK).clamp(1, AGENTS_WITH_FULL_WORK);
        self.bytes() / divisor
    }

    /// Whether one value may be this large.
    pub(crate) fn admits(&self, size: &Size) -> bool {
        size.elements <= self.items
            && size.entries <= self.items
            && size.text_bytes <= self.text_bytes()
            && size.key_bytes <= self.items * KEY_BYTES_PER_ITEM
    }

    /// The error message for a limit that has been passed.
    pub(crate) fn explain(&self, overrun: Overrun) -> String {
        match overrun {
            Overrun::Operations => self.with_remedy(
                &format!("the script used more than {} operations in one tick; end the loop", self.operations),
                "max_operations",
            ),
            Overrun::Items => {
                self.with_remedy(&format!("a value grew beyond {} items; keep less", self.items), "max_items")
            }
            Overrun::Work => self.with_remedy(
                "the script copied or searched more bytes than it may in one tick; work on smaller values",
                "max_megabytes",
            ),
            Overrun::GroupSentInTick => self.with_remedy(
                "the script sent more than its share of one tick's messages; send less",
                "max_megabytes",
            ),
            Overrun::Messages => self.with_remedy(
                "the script used up its allowance for messages, which count once for each receiver; send less",
                "max_megabytes",
            ),
            Overrun::Records => self.with_remedy(
                "the script used up its allowance for claims, events and new names; record less",
                "max_megabytes",
            ),
            Overrun::Depth => format!("a value nests more than {MAX_DEPTH} deep"),
            Overrun::SentInTick => {
                format!("the script sent more than {} MB in one tick", MAX_BYTES_SENT_PER_TICK / MEGABYTE)
            }
        }
    }

    /// Adds to an error message the key that raises the limit, if the society has such keys.
    pub(crate) fn with_remedy(&self, cause: &str, key: &str) -> String {
        if self.is_fixed { cause.to_owned() } else { format!("{cause}, or raise `{key}`") }
    }
}

/// What a group's memory and output are worked out from in one tick, and how many scripts divide them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct GroupShare {
    /// The group's `max_megabytes` in bytes, or its part of the society's ceiling if that is less.
    pub(crate) bytes: usize,
    /// The agents for which the allowances are topped up.
    pub(crate) agents: usize,
    /// The scripts that spend. A game is one script that acts for many agents.
    pub(crate) scripts: usize,
}

impl GroupShare {
    /// The share of a script that has a budget to itself, and acts for so many agents.
    pub(crate) fn whole(budget: Budget, agents: usize) -> Self {
        Self { bytes: budget.bytes(), agents, scripts: 1 }
    }

    /// The bytes that each script may keep in `this`.
    pub(crate) fn memory_bytes(&self) -> usize {
        (self.bytes.saturating_mul(MEMORY_MULTIPLE) / self.scripts).max(MIN_SHARE_BYTES)
    }

    /// The bytes that each script may have in the post in one tick.
    pub(crate) fn post_bytes(&self) -> usize {
        (self.bytes.saturating_mul(POST_MULTIPLE) / self.scripts).max(MIN_SHARE_BYTES)
    }

    /// The bytes that the constants of the group's script may take.
    pub(crate) fn constant_bytes(&self) -> usize {
        self.bytes / CONSTANTS_DIVISOR
    }
}

/// `amount * numerator / denominator`, without overflow.
pub(crate) fn scale(amount: usize, numerator: usize, denominator: usize) -> usize {
    let scaled = amount as u128 * numerator as u128 / denominator as u128;
    usize::try_from(scaled).unwrap_or(usize::MAX)
}
