//! Charging for indexes, as in `this.names[i][0] = 'x'`.
//!
//! An index into an array or a map takes a fixed time. To index a text, though, Rhai counts characters from one
//! end, and to store into one it builds the text anew. Which of these it will be is known only as the script runs.
//!
//! Rhai evaluates the value to be stored, then the indexes from left to right, and only then follows the path. So
//! each probe hands what it has seen to the next, and the last one follows the path itself to look for a text.

use std::cell::RefCell;
use std::rc::Rc;

use rhai::{Dynamic, EvalContext, Expression, FLOAT, INT, ImmutableString};

use crate::constants::Constants;
use crate::meter::{ScriptResult, charge, charge_value};
use crate::size::{Size, text_length};
use crate::{captures, meter};

/// Finding a character this near to an end of a text costs no more than its operation.
pub(crate) const MAX_FREE_INDEX: u64 = 64;
/// Counting so many characters takes as long as copying one byte.
const CHARACTERS_COUNTED_PER_BYTE: usize = 2;
/// The most characters that are printed for one byte of a value.
const PRINTED_PER_BYTE: usize = 8;

thread_local! {
    /// What one probe of a path hands to the next. None of the script's code runs between the two.
    static HANDED_ON: RefCell<Evaluated> = RefCell::default();
}

/// The way from a variable to a part of its value.
pub(crate) struct Path {
    pub(crate) root: Root,
    /// `None` stands for an index that a probe evaluates.
    pub(crate) steps: Vec<Option<Step>>,
}

/// Where a path starts.
pub(crate) enum Root {
    This,
    Variable(ImmutableString),
    /// A value that cannot be looked at beforehand, such as a function's result.
    Unknown,
}

#[derive(Clone)]
pub(crate) enum Step {
    /// A property, or a text as an index.
    Key(ImmutableString),
    Number(INT),
    Range,
    /// A call of a method, or an index that Rhai will refuse.
    Other,
}

impl Step {
    fn of_index(index: &Dynamic) -> Self {
        if let Ok(number) = index.as_int() {
            Self::Number(number)
        } else if let Some(key) = index.read_lock::<ImmutableString>() {
            Self::Key(key.clone())
        } else if index.is_variant() {
            Self::Range
        } else {
            Self::Other
        }
    }

    fn can_index_text(&self) -> bool {
        matches!(self, Self::Number(_) | Self::Range)
    }
}

/// The parts of a path that have been evaluated so far.
#[derive(Default)]
struct Evaluated {
    stored: Option<StoredValue>,
    indexes: Vec<Step>,
}

struct StoredValue {
    size: Size,
    /// An upper bound on the value's length as text, which is what is stored in a range of a text.
    printed_bytes: usize,
    /// Whether the value can be stored in a character: it is one, or is the empty text, which `+=` can add to one.
    fits_a_character: bool,
}

/// The probe of one index in a path.
#[derive(Clone)]
pub(crate) struct IndexProbe {
    /// Whether no earlier probe hands anything on to this one.
    pub(crate) is_first: bool,
    /// The whole path, if this is its last probe.
    pub(crate) path: Option<Rc<Path>>,
}

impl IndexProbe {
    /// The probe of an index into a value of which nothing is known.
    pub(crate) fn alone() -> Self {
        Self { is_first: true, path: Some(Rc::new(Path { root: Root::Unknown, steps: vec![None] })) }
    }

    pub(super) fn evaluate(
        &self,
        input: &Expression,
        context: &mut EvalContext,
        constants: Option<&Constants>,
    ) -> ScriptResult<Dynamic> {
        // This is taken first, since the index may have paths of its own.
        let mut evaluated = if self.is_first { Evaluated::default() } else { HANDED_ON.take() };
        let index = context.eval_expression_tree(input)?.flatten();
        charge_value(&index)?;
        evaluated.indexes.push(Step::of_index(&index));
        hand_on_or_charge(evaluated, self.path.as_deref(), context, constants)?;
        Ok(index)
    }
}

/// Notes a value that is to be stored at the end of a path. `path` is given if no probe follows.
pub(super) fn begin_store(
    value: &Dynamic,
    size: Size,
    path: Option<&Path>,
    context: &EvalContext,
    constants: Option<&Constants>,
) -> ScriptResult<()> {
    let printed_bytes = if value.is_string() || value.is_char() {
        size.text_bytes + size_of::<char>()
    } else {
        (size.bytes + size_of::<FLOAT>()) * PRINTED_PER_BYTE
    };
    let fits_a_character = value.is_char() || (value.is_string() && size.text_bytes == 0);
    let stored = StoredValue { size, printed_bytes, fits_a_character };
    hand_on_or_charge(Evaluated { stored: Some(stored), indexes: Vec::new() }, path, context, constants)
}

fn hand_on_or_charge(
    evaluated: Evaluated,
    path: Option<&Path>,
    context: &EvalContext,
    constants: Option<&Constants>,
) -> ScriptResult<()> {
    let Some(path) = path else {
        HANDED_ON.set(evaluated);
        return Ok(());
    };
    let mut indexes = evaluated.indexes.into_iter();
    let fill_in = |step: &Option<Step>| step.clone().or_else(|| indexes.next()).unwrap_or(Step::Other);
    let steps: Vec<Step> = path.steps.iter().map(fill_in).collect();
    if !steps.iter().any(Step::can_index_text) {
        return Ok(());
    }
    let root = match &path.root {
        Root::This => context.this_ptr(),
        Root::Variable(name) => context.scope().get(name).or_else(|| constants?.get(name)),
        Root::Unknown => None,
    };
    TextSteps::find(root, &steps).charge(evaluated.stored)
}

/// The last steps of a path, which are or may be taken in a text.
struct TextSteps<'a> {
    steps: &'a [Step],
    /// The text's length, or an upper bound on it.
    text_bytes: usize,
}

impl<'a> TextSteps<'a> {
    /// Follows `steps` from `value` for as long as they lead through arrays and maps.
    fn find(value: Option<&Dynamic>, steps: &'a [Step]) -> Self {
        let unknown = Self { steps, text_bytes: meter::longest_text() };
        let Some(value) = value else { return unknown };
        let Some((step, later_steps)) = steps.split_first() else { return unknown };
        if let Step::Key(key) = step
            && let Ok(map) = value.as_map_ref()
        {
            return Self::find(map.get(key.as_str()), later_steps);
        }
        if let Step::Number(index) = step
            && let Ok(array) = value.as_array_ref()
        {
            return Self::find(element_at(&array, *index), later_steps);
        }
        if step.can_index_text() && (value.is_blob() || value.is_int()) {
            return Self::find(None, later_steps);
        }
        if value.is_string() && steps.iter().all(Step::can_index_text) {
            return Self { steps, text_bytes: text_length(value) };
        }
        unknown
    }

    /// Charges for taking the steps, and for storing a value at the last one.
    fn charge(&self, stored: Option<StoredValue>) -> ScriptResult<()> {
        for step in self.steps {
            match step {
                Step::Number(index) if index.unsigned_abs() > MAX_FREE_INDEX => {
                    charge(distance(*index).min(self.text_bytes) / CHARACTERS_COUNTED_PER_BYTE)?;
                }
                Step::Range => meter::charge_text_slice(self.text_bytes)?,
                _ => {}
            }
        }
        let Some(stored) = stored else { return Ok(()) };
        match self.steps.last() {
            Some(Step::Range) => {
                captures::refuse(&stored.size, "stored in a text")?;
                let new_length = self.text_bytes + stored.printed_bytes;
                meter::note_text(new_length);
                meter::charge_text_rebuild(new_length)
            }
            Some(Step::Number(_)) if stored.fits_a_character => meter::charge_text_rebuild(self.text_bytes),
            _ => Ok(()),
        }
    }
}

/// An array's element as Rhai finds it: a negative index counts from the end.
fn element_at(array: &[Dynamic], index: INT) -> Option<&Dynamic> {
    if index < 0 { array.get(array.len().checked_sub(distance(index))?) } else { array.get(distance(index)) }
}

/// How far an index is from the end at which Rhai starts to count.
fn distance(index: INT) -> usize {
    usize::try_from(index.unsigned_abs()).unwrap_or(usize::MAX)
}
