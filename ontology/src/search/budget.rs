//! The bound on a search. Work is counted in steps rather than seconds, so that one seed always gives one answer.
//!
//! Each part of the search charges about one step for each pass of its inner loop, with weights (the `WORK_*`
//! constants) where a pass costs more. Changing a charge changes where a search stops, and so may change its answer.

/// The steps that a search may still take.
pub(crate) struct Budget(usize);

impl Budget {
    pub(crate) fn new(steps: usize) -> Self {
        Self(steps)
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.0 == 0
    }

    /// Charges for work, and returns whether any steps are left.
    pub(crate) fn spend(&mut self, steps: usize) -> bool {
        self.0 = self.0.saturating_sub(steps);
        !self.is_exhausted()
    }

    /// Runs `work` on a share of what is left. Whatever it does not spend comes back.
    pub(crate) fn lend<T>(&mut self, share: f64, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut loan = Self((self.0 as f64 * share) as usize);
        self.0 -= loan.0;
        let result = work(&mut loan);
        self.0 += loan.0;
        result
    }
}
