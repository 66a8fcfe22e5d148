//! What one check sees in one clip or file, before it is held against a limit.

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Finding {
    Measured(Box<Figure>),
    /// There is nothing of this kind to judge, and why.
    NotApplicable(&'static str),
    /// There is, but it could not be measured, and why. This fails the job.
    Unevaluated(String),
}

/// One place and time at which a check is at or near its limit.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Flaw {
    pub value: f32,
    pub time_s: f32,
    pub node: usize,
    /// What to hold against the source's, where `value` is relative to the rest of the clip.
    pub absolute: f32,
}

#[derive(Debug, Clone, PartialEq)]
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
    /// The amount that the note tells of, so that the worst clip's is shown.
    pub noted: f32,
    /// Whether `node` is a prop or something worn, which the user can leave out.
    pub is_prop: bool,
    /// Every value over `watched`, for excuses and for the marks in pictures.
    pub flaws: Vec<Flaw>,
    pub watched: f32,
}

impl Default for Figure {
    fn default() -> Self {
        let (time_s, node, clip, detail, note, limit) = Default::default();
        let (flaws, watched) = (Vec::new(), f32::INFINITY);
        Self {
            value: 0.0,
            time_s,
            node,
            clip,
            detail,
            note,
            limit,
            noted: 0.0,
            is_prop: false,
            flaws,
            watched,
        }
    }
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
        if value > self.watched {
            self.flag(value, time_s, node);
        }
        if value > self.value || value.is_nan() {
            (self.value, self.time_s, self.node) = (value, Some(time_s), Some(node));
        }
    }

    pub fn flag(&mut self, value: f32, time_s: f32, node: usize) {
        self.flaws.push(Flaw { value, time_s, node, absolute: value });
    }

    pub fn with(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }
}

impl From<Figure> for Finding {
    fn from(figure: Figure) -> Self {
        Self::Measured(Box::new(figure))
    }
}
