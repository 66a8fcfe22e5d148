//! What one check sees in one clip or file, before it is held against a limit.

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Finding {
    Measured(Figure),
    /// There is nothing of this kind to judge, and why.
    NotApplicable(&'static str),
    /// There is, but it could not be measured, and why. This fails the job.
    Unevaluated(String),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Figure {
    /// In the check's unit. One that is not finite counts as not evaluated.
    pub value: f32,
    /// Where it is worst: seconds from the clip's first key, and a node.
    pub time_s: Option<f32>,
    pub node: Option<usize>,
    /// For a whole-file check, the clip at fault.
    pub clip: Option<String>,
    /// What else helps to understand it, as a phrase.
    pub detail: Option<String>,
    /// Something to tell the user whatever the result, as a phrase.
    pub note: Option<String>,
    /// Replaces the check's default limit for this clip, but not one from a criteria file.
    pub limit: Option<f32>,
}

impl Figure {
    pub fn new(value: f32) -> Self {
        Self { value, ..Self::default() }
    }

    pub fn at(value: f32, time_s: f32, node: usize) -> Self {
        Self { value, time_s: Some(time_s), node: Some(node), ..Self::default() }
    }

    /// Keeps the larger figure, with its place. NaN is the largest, so that it cannot hide.
    pub fn raise(&mut self, value: f32, time_s: f32, node: usize) {
        if value > self.value || value.is_nan() {
            (self.value, self.time_s, self.node) = (value, Some(time_s), Some(node));
        }
    }

    pub fn with(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }
}

impl From<Figure> for Finding {
    fn from(figure: Figure) -> Self {
        Self::Measured(figure)
    }
}
