//! Generated BVH files.
