//! What scripts may send, record and print over a run.
//!
//! A group has one account of each kind, which is topped up in every tick, and which no restart or newcomer refills.
//! An agent may spend an equal share of what was there when the tick began, so the order in which threads run agents
//! makes no difference.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use greenroom_agents::runtime::{Directory, Profile};
use greenroom_world::Name;
use serde_json::Value;

use crate::api::Outcome;
use crate::budget::{Budget, LEAST_SHARE_BYTES, MAX_BYTES_SENT_PER_TICK, MEGABYTE, Overrun};
use crate::meter::stop;

const KILOBYTE: usize = 1 << 10;
/// The caps on the number of messages already bound what small ones can come to.
const FREE_BYTES_PER_MESSAGE: usize = 256;
/// What the platform keeps for a message, for each of its receivers, and for each item of its body.
const ENVELOPE_BYTES: usize = 200;
const DELIVERY_BYTES: usize = 64;
const ITEM_BYTES: usize = 64;
/// A plain claim or event has up to this many items, which are kept as fields and not as JSON.
const PLAIN_ITEMS: usize = 12;
/// What a group may have in the post in one tick, as a multiple of its `max_megabytes`.
const POST_MULTIPLE: usize = 2;
/// An agent's first few names are free, since every agent of a large group uses the same ones.
const FREE_NAMES: usize = 16;
const NAME_OVERHEAD_BYTES: usize = 64;

#[derive(Clone, Copy)]
enum Account {
    Messages,
    /// All that outlasts a tick: claims, events, annotations and names.
    Records,
    Prints,
}

/// An account's size under the default `max_megabytes`, in bytes.
struct Terms {
    capacity: usize,
    top_up: usize,
    /// Added to the top-up for each member.
    top_up_each: usize,
}

/// In the order of [`Account`].
const TERMS: [Terms; 3] = [
    Terms { capacity: 32 * MEGABYTE, top_up: 256 * KILOBYTE, top_up_each: KILOBYTE },
    Terms { capacity: 16 * MEGABYTE, top_up: 8 * KILOBYTE, top_up_each: 256 },
    Terms { capacity: 4 * MEGABYTE, top_up: 2 * KILOBYTE, top_up_each: 16 },
];
/// An account has room for so many ticks of its members' top-ups, besides its own capacity.
const SAVED_TICKS: usize = 16;

/// The accounts of one group in one run.
#[derive(Default)]
pub(super) struct Ledger(Mutex<Balances>);

#[derive(Default)]
struct Balances {
    tick: Option<u64>,
    /// How far each account is below its capacity.
    spent: [usize; 3],
    /// The same, as it was when the tick began.
    spent_before: [usize; 3],
    /// The group's size, and the edition of the directory in which it was counted.
    members: Option<(usize, usize)>,
}

type Ledgers = HashMap<(usize, Name), (Weak<Directory>, Arc<Ledger>)>;

/// A run has one directory, whose address tells its ledgers from those of other runs in this process.
static LEDGERS: LazyLock<Mutex<Ledgers>> = LazyLock::new(Mutex::default);

impl Ledger {
    pub(super) fn of_group(directory: &Arc<Directory>, group: Name) -> Arc<Self> {
        let mut ledgers = LEDGERS.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (Arc::as_ptr(directory).addr(), group);
        if !ledgers.contains_key(&key) {
            ledgers.retain(|_, (run, _)| run.strong_count() > 0);
        }
        let (_, ledger) = ledgers.entry(key).or_insert_with(|| (Arc::downgrade(directory), Arc::default()));
        ledger.clone()
    }

    /// How many agents of this one's group are in the society.
    pub(super) fn members(&self, directory: &Directory, me: &Profile) -> usize {
        let mut balances = self.balances();
        if let Some((members, edition)) = balances.members
            && edition == directory.edition()
        {
            return members;
        }
        let members =
            directory.offering(me.role).iter().filter(|other| other.group == me.group).count().max(1);
        balances.members = Some((members, directory.edition()));
        members
    }

    fn balances(&self) -> std::sync::MutexGuard<'_, Balances> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One script's share of its ledger in this tick.
#[derive(Default)]
pub(super) struct Allowance {
    ledger: Arc<Ledger>,
    left: [Cell<usize>; 3],
    post_left: Cell<usize>,
    text_sent: Cell<usize>,
    /// Hashes of the names that have been paid for.
    names: RefCell<HashSet<u64>>,
}

/// The size of something that a script passes on.
#[derive(Default, Clone, Copy)]
pub(super) struct Parcel {
    /// Its length as JSON.
    text_bytes: usize,
    items: usize,
}

impl Parcel {
    pub(super) fn of(json: &Value) -> Self {
        Self { text_bytes: json.to_string().len(), items: count_items(json) }
    }

    /// What it costs to keep as a claim or an event. The top-up pays for as many plain claims as an agent may make.
    pub(super) fn bytes_on_record(&self) -> usize {
        self.text_bytes + self.items.saturating_sub(PLAIN_ITEMS) * ITEM_BYTES
    }

    pub(super) fn bytes_in_memory(&self) -> usize {
        ENVELOPE_BYTES + self.text_bytes + self.items * ITEM_BYTES
    }
}

fn count_items(json: &Value) -> usize {
    match json {
        Value::Array(items) => items.iter().map(|item| 1 + count_items(item)).sum(),
        Value::Object(entries) => entries.values().map(|entry| 1 + count_items(entry)).sum(),
        _ => 0,
    }
}

impl Allowance {
    pub(super) fn new(ledger: Arc<Ledger>) -> Self {
        Self { ledger, ..Self::default() }
    }

    pub(super) fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// `sharers` spend from the accounts, which grow with `members`. A game is the one sharer for all its bodies.
    pub(super) fn begin_tick(&self, tick: u64, budget: Budget, members: usize, sharers: usize) {
        let scaled = |bytes: usize| bytes.saturating_mul(budget.megabytes) / Budget::ROLE.megabytes;
        let mut balances = self.ledger.balances();
        if balances.tick != Some(tick) {
            let ticks = tick.saturating_sub(balances.tick.unwrap_or(tick)) as usize;
            for (spent, terms) in balances.spent.iter_mut().zip(&TERMS) {
                let top_up = scaled(terms.top_up + terms.top_up_each * members);
                *spent = spent.saturating_sub(top_up.saturating_mul(ticks));
            }
            balances.spent_before = balances.spent;
            balances.tick = Some(tick);
        }
        // An advisor begins anew for each asker in a tick, and has nobody to race with.
        let spent = if sharers == 1 { balances.spent } else { balances.spent_before };
        for (index, terms) in TERMS.iter().enumerate() {
            let capacity = scaled(terms.capacity + terms.top_up_each * members * SAVED_TICKS);
            self.left[index].set(capacity.saturating_sub(spent[index]) / sharers);
        }
        self.post_left.set((budget.bytes().saturating_mul(POST_MULTIPLE) / sharers).max(LEAST_SHARE_BYTES));
        self.text_sent.set(0);
    }

    fn spend(&self, account: Account, bytes: usize) -> bool {
        let left = &self.left[account as usize];
        if bytes > left.get() {
            return false;
        }
        if bytes > 0 {
            left.set(left.get() - bytes);
            self.ledger.balances().spent[account as usize] += bytes;
        }
        true
    }

    /// Charges for memory that is held until the tick ends.
    pub(super) fn hold(&self, bytes: usize) -> Outcome<()> {
        let Some(left) = self.post_left.get().checked_sub(bytes) else {
            return stop(Overrun::GroupSentInTick);
        };
        self.post_left.set(left);
        Ok(())
    }

    /// Charges for a message. Each receiver may get a copy, and a trace has a line for each.
    pub(super) fn send(&self, parcel: Parcel, receivers: usize) -> Outcome<()> {
        self.text_sent.set(self.text_sent.get() + parcel.text_bytes);
        if self.text_sent.get() > MAX_BYTES_SENT_PER_TICK {
            return stop(Overrun::SentInTick);
        }
        let copies = receivers.max(1);
        self.hold(parcel.bytes_in_memory() + (parcel.text_bytes + DELIVERY_BYTES) * copies)?;
        if !self.spend(Account::Messages, parcel.text_bytes.saturating_sub(FREE_BYTES_PER_MESSAGE) * copies) {
            return stop(Overrun::Messages);
        }
        Ok(())
    }

    /// Charges for something that the run keeps or writes down.
    pub(super) fn record(&self, bytes: usize) -> Outcome<()> {
        if self.spend(Account::Records, bytes) { Ok(()) } else { stop(Overrun::Records) }
    }

    /// Charges for keeping something under a key, unless that key has been paid for.
    pub(super) fn record_once(&self, key: &str, bytes: usize) -> Outcome<()> {
        let mut names = self.names.borrow_mut();
        let is_new = names.insert(xxhash_rust::xxh3::xxh3_64(key.as_bytes()));
        let is_free = names.len() <= FREE_NAMES && bytes <= Name::MAX_BYTES + NAME_OVERHEAD_BYTES;
        if is_new && !is_free { self.record(bytes) } else { Ok(()) }
    }

    /// Charges for text that may become a [`Name`], which is never freed.
    pub(super) fn coin(&self, text: &str) -> Outcome<()> {
        self.record_once(text, text.len() + NAME_OVERHEAD_BYTES)
    }

    /// Whether there is room to print so many bytes. Printing changes nothing in a run, so it never stops a script.
    pub(super) fn print(&self, bytes: usize) -> bool {
        self.spend(Account::Prints, bytes)
    }
}

/// Visits every key and text in a value, any of which may become a name when it is given its Rust type.
pub(super) fn for_each_text(json: &Value, visit: &impl Fn(&str) -> Outcome<()>) -> Outcome<()> {
    match json {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter().try_for_each(|item| for_each_text(item, visit)),
        Value::Object(entries) => entries.iter().try_for_each(|(key, entry)| {
            visit(key)?;
            for_each_text(entry, visit)
        }),
        _ => Ok(()),
    }
}
