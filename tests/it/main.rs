//! Tests of the command line and the public library, in one binary so that they link once.

mod add;
mod build;
mod cast;
mod check;
mod common;
mod compare;
mod compress;
mod contact;
mod creatures;
mod damage;
mod demo;
mod docs;
mod equip;
mod export;
mod gltf;
mod godot;
mod graft;
mod init;
mod inputs;
mod inspect;
mod layers;
mod limits;
mod pair;
mod release;
mod sfx;
mod sheet;
mod spring;
mod stride;
#[path = "../../src/testing.rs"]
mod testing;
mod vrm;
