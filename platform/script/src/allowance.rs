//! What scripts may send, record and print over a run.
//!
//! Each of the three is a token bucket for a whole group: it is topped up in every tick, and no restart or newcomer
//! refills it. An agent may spend an equal share of what was there when the tick began, so the order in which
//! threads run agents makes no difference.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use greenroom_world::Name;
use serde_json::Value;

use crate::budget::{Budget, GroupShare, KILOBYTE, MAX_BYTES_SENT_PER_TICK, MEGABYTE, Overrun, scale};
use crate::meter::{ScriptResult, stop};

/// The caps on the number of messages already bound what small ones can come to.
const FREE_BYTES_PER_MESSAGE: usize = 256;
/// What the platform keeps for a message, for each of its receivers, and for each item of its body.
const ENVELOPE_BYTES: usize = 200;
const DELIVERY_BYTES: usize = 64;
const ITEM_BYTES: usize = 64;
/// A plain claim or event has up to this many items, which are kept as fields and not as JSON.
const PLAIN_ITEMS: usize = 12;
/// An agent's first few names are free, since every agent of a large group uses the same ones.
const FREE_NAMES: usize = 16;
/// What the platform keeps for a name, besides its text.
const NAME_OVERHEAD_BYTES: usize = 64;
/// An account has room for so many ticks of its agents' top-ups, besides its own capacity.
const SAVED_TICKS: usize = 16;

#[derive(Clone, Copy)]
enum Account {
    Messages,
    /// All that outlasts a tick: claims, events, annotations and names.
    Records,
    Prints,
}

/// An account's size in bytes, under the default `max_megabytes`.
struct DefaultSize {
    capacity: usize,
    top_up: usize,
    top_up_per_agent: usize,
}

impl Account {
    const ALL: [Self; 3] = [Self::Messages, Self::Records, Self::Prints];

    fn default_size(self) -> DefaultSize {
        match self {
            Self::Messages => {
                DefaultSize { capacity: 32 * MEGABYTE, top_up: 256 * KILOBYTE, top_up_per_agent: KILOBYTE }
            }
            Self::Records => {
                DefaultSize { capacity: 16 * MEGABYTE, top_up: 8 * KILOBYTE, top_up_per_agent: 256 }
            }
            Self::Prints => {
                DefaultSize { capacity: 4 * MEGABYTE, top_up: 2 * KILOBYTE, top_up_per_agent: 16 }
            }
        }
    }

    fn capacity(self, budget: Budget, share: GroupShare) -> usize {
        let size = self.default_size();
        scale_to_group(size.capacity, size.top_up_per_agent * SAVED_TICKS, budget, share)
    }

    fn top_up(self, budget: Budget, share: GroupShare) -> usize {
        let size = self.default_size();
        scale_to_group(size.top_up, size.top_up_per_agent, budget, share)
    }
}

/// Scales default sizes to a group. What comes with each agent is the same however the agents are grouped, so only
/// the group's own part is cut down by the society's ceiling.
fn scale_to_group(for_group: usize, per_agent: usize, budget: Budget, share: GroupShare) -> usize {
    let for_group = scale(for_group, share.bytes, Budget::ROLE.bytes());
    let for_agents = scale(per_agent * share.agents, budget.megabytes, Budget::ROLE.megabytes);
    for_group.saturating_add(for_agents)
}

/// The accounts of one group in one run.
#[derive(Default)]
pub(crate) struct Ledger(Mutex<Balances>);

#[derive(Default)]
struct Balances {
    /// The last tick in which an agent of the group ran.
    tick: Option<u64>,
    by_account: [Balance; Account::ALL.len()],
}

#[derive(Default)]
struct Balance {
    /// How far the account is below its capacity.
    spent: usize,
    spent_before_tick: usize,
    /// What is given back for each tick from this one on. If the agents' budgets differ, the largest counts.
    top_up: usize,
}

impl Ledger {
    fn balances(&self) -> MutexGuard<'_, Balances> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Balances {
    /// Tops up each account for the ticks that have passed.
    fn advance_to(&mut self, tick: u64) {
        let last_tick = self.tick.replace(tick);
        if last_tick == Some(tick) {
            return;
        }
        let ticks_passed = tick.saturating_sub(last_tick.unwrap_or(tick)) as usize;
        for balance in &mut self.by_account {
            let spent = balance.spent.saturating_sub(balance.top_up.saturating_mul(ticks_passed));
            *balance = Balance { spent, spent_before_tick: spent, top_up: 0 };
        }
    }
}

/// The size of a value that a script passes to the platform.
#[derive(Default, Clone, Copy)]
pub(crate) struct JsonSize {
    /// The value's length when written as JSON.
    text_bytes: usize,
    items: usize,
}

impl JsonSize {
    pub(crate) fn of(json: &Value) -> Self {
        Self { text_bytes: json.to_string().len(), items: count_items(json) }
    }

    /// The cost of keeping the value as a claim or an event. The top-up pays for as many plain claims as an agent
    /// may make.
    pub(crate) fn bytes_on_record(&self) -> usize {
        self.text_bytes + self.items.saturating_sub(PLAIN_ITEMS) * ITEM_BYTES
    }

    /// The cost of a row that is written to a file, and not kept.
    pub(crate) fn bytes_in_file(&self) -> usize {
        self.text_bytes + ITEM_BYTES
    }

    pub(crate) fn bytes_in_memory(&self) -> usize {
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

/// One script's share of its group's ledger in this tick.
#[derive(Default)]
pub(crate) struct Allowance {
    ledger: Arc<Ledger>,
    bytes_left: [Cell<usize>; Account::ALL.len()],
    post_bytes_left: Cell<usize>,
    json_bytes_sent: Cell<usize>,
    /// Hashes of the names, and other keys, that have been paid for.
    paid_keys: RefCell<HashSet<u64>>,
}

impl Allowance {
    pub(crate) fn new(ledger: Arc<Ledger>) -> Self {
        Self { ledger, ..Self::default() }
    }

    pub(crate) fn begin_tick(&self, tick: u64, budget: Budget, share: GroupShare) {
        let mut balances = self.ledger.balances();
        balances.advance_to(tick);
        for account in Account::ALL {
            let balance = &mut balances.by_account[account as usize];
            balance.top_up = balance.top_up.max(account.top_up(budget, share));
            // An advisor begins the tick anew for each asker, and a lone script has nobody to race with.
            let spent = if share.scripts == 1 { balance.spent } else { balance.spent_before_tick };
            let left = account.capacity(budget, share).saturating_sub(spent);
            self.bytes_left[account as usize].set(left / share.scripts);
        }
        self.post_bytes_left.set(share.post_bytes());
        self.json_bytes_sent.set(0);
    }

    /// Takes bytes from an account, unless the script's share of it is too small.
    fn try_spend(&self, account: Account, bytes: usize) -> bool {
        let left = &self.bytes_left[account as usize];
        if bytes > left.get() {
            return false;
        }
        if bytes > 0 {
            left.set(left.get() - bytes);
            self.ledger.balances().by_account[account as usize].spent += bytes;
        }
        true
    }

    /// Charges for memory that is held in the post until the tick ends.
    pub(crate) fn charge_post(&self, bytes: usize) -> ScriptResult<()> {
        let Some(left) = self.post_bytes_left.get().checked_sub(bytes) else {
            return stop(Overrun::GroupSentInTick);
        };
        self.post_bytes_left.set(left);
        Ok(())
    }

    /// Charges for a message. Each receiver may get a copy, and a trace has a line for each.
    pub(crate) fn charge_message(&self, size: JsonSize, receivers: usize) -> ScriptResult<()> {
        self.json_bytes_sent.set(self.json_bytes_sent.get() + size.text_bytes);
        if self.json_bytes_sent.get() > MAX_BYTES_SENT_PER_TICK {
            return stop(Overrun::SentInTick);
        }
        let copies = receivers.max(1);
        self.charge_post(size.bytes_in_memory() + (size.text_bytes + DELIVERY_BYTES) * copies)?;
        let bytes_per_copy = size.text_bytes.saturating_sub(FREE_BYTES_PER_MESSAGE);
        if !self.try_spend(Account::Messages, bytes_per_copy * copies) {
            return stop(Overrun::Messages);
        }
        Ok(())
    }

    /// Charges for something that the run keeps or writes down.
    pub(crate) fn charge_record(&self, bytes: usize) -> ScriptResult<()> {
        if self.try_spend(Account::Records, bytes) { Ok(()) } else { stop(Overrun::Records) }
    }

    /// Charges for keeping something under a key, unless that key has been paid for.
    pub(crate) fn charge_record_once(&self, key: &str, bytes: usize) -> ScriptResult<()> {
        let mut paid_keys = self.paid_keys.borrow_mut();
        let is_new = paid_keys.insert(xxhash_rust::xxh3::xxh3_64(key.as_bytes()));
        let is_free = paid_keys.len() <= FREE_NAMES && bytes <= Name::MAX_BYTES + NAME_OVERHEAD_BYTES;
        if is_new && !is_free { self.charge_record(bytes) } else { Ok(()) }
    }

    /// Charges for text that may become a [`Name`], which is never freed.
    pub(crate) fn charge_name(&self, text: &str) -> ScriptResult<()> {
        self.charge_record_once(text, text.len() + NAME_OVERHEAD_BYTES)
    }

    /// Charges for printing, and returns whether there was room. Printing changes nothing in a run, so it never
    /// stops a script.
    pub(crate) fn try_print(&self, bytes: usize) -> bool {
        self.try_spend(Account::Prints, bytes)
    }
}
