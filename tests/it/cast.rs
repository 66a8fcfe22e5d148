//! A recipe for several characters: what each gets, what is rebuilt, and the reports.

use std::fs;

use serde_json::{Value, json};

use crate::build::{Project, files};
use crate::common::{clipwright, demo_file, glb_json};

const CAST: &str = "[characters]\nhero = 'hero.glb'\ntwin = { file = 'hero.glb', exclude = ['ru*'], compress = true }\n\
    [clips]\nidle = 'moves.glb::idle'\nwalk = 'walk.glb'\nrun = 'moves.glb::run'\nbash = { move = 'shield-bash' }\n";

fn cast() -> Project {
    let project = Project::new(CAST);
    walk_at(&project, "1");
    project
}

fn walk_at(project: &Project, speed: &str) {
    let words =
        ["add", "hero.glb", "moves.glb::walk", "--clips-only", "--speed", speed, "--force", "-o", "walk.glb"];
    clipwright(&project.0, words).exits(0);
}

fn names(clips: &Value) -> Vec<&str> {
    clips.as_array().unwrap().iter().map(|clip| clip["name"].as_str().unwrap()).collect()
}

#[test]
fn a_character_leaves_clips_out_and_names_its_own_striker() {
    let project = cast();
    project.build(&[]).exits(0);
    let [hero, twin] = ["build/hero.glb", "build/twin.glb"].map(|file| glb_json(project.at(file)));
    assert_eq!(names(&hero["animations"]), ["idle", "walk", "run", "bash"]);
    assert_eq!(names(&twin["animations"]), ["idle", "walk", "bash"]);
    assert!(hero["extensionsRequired"].is_null() && twin["extensionsRequired"].is_array());

    project.write("clipwright.toml", CAST.replace("compress = true", "striker = 'mace'"));
    project.build(&[]).refuses(&["mace"]);
}

#[test]
fn a_rebuild_gives_the_bytes_of_a_fresh_build_whatever_changed() {
    let project = cast();
    project.build(&[]).exits(0);
    let outputs = || {
        let mut files = files(&project.at("build"));
        files.retain(|path, _| !path.starts_with(project.at("build/.clipwright")));
        files
    };
    let recipe = |text: String| project.write("clipwright.toml", text);
    let changes: [(&str, &dyn Fn()); 6] = [
        ("a clip's file", &|| walk_at(&project, "1.2")),
        ("a move's base", &|| {
            recipe(CAST.replace("'moves.glb::idle'", "{ from = 'moves.glb::idle', speed = 2 }"))
        }),
        ("the criteria", &|| recipe(format!("{CAST}[criteria.limits]\nslide = 0"))),
        ("a map", &|| recipe(CAST.replace("compress = true", "map.character.roles.head = false"))),
        ("a name", &|| recipe(CAST.replace("walk =", "march ="))),
        ("the character", &|| {
            let words =
                ["equip", &demo_file("squire.rest.glb"), "--force", "-o", "hero.glb"].map(String::from);
            let props = ["sword.glb=>rightHand", "shield.glb=>leftHand"].map(demo_file);
            clipwright(&project.0, words.into_iter().chain(props)).exits(0);
        }),
    ];
    for (what, change) in changes {
        let before = outputs();
        change();
        let (code, rebuilt) = (project.build(&[]).code, outputs());
        fs::remove_file(project.at("build/.clipwright/cache")).unwrap();
        assert_eq!(project.build(&[]).code, code, "{what}");
        assert!(code < 2 && rebuilt != before && rebuilt == outputs(), "{what}");
    }
    let fresh = outputs();
    project
        .write("build/.clipwright/cache", &fs::read(project.at("build/.clipwright/cache")).unwrap()[..5000]);
    project.build(&[]);
    assert!(fresh == outputs());
}

#[test]
fn every_mistake_comes_at_once_and_nothing_is_built() {
    let broken =
        CAST.replace("walk.glb", "gone.fbx").replace("::run", "::rnu").replace("shield-bash", "shield-bsah");
    let project = Project::new(&format!("{broken}[slots]\nguard = 'idel'"));
    project.build(&[]).refuses(&["gone.fbx", "rnu", "shield-bsah", "idel"]);
    assert_eq!(project.build(&["--json"]).exits(2).json()["error"]["others"].as_array().unwrap().len(), 3);
    assert!(!project.at("build/hero.glb").exists());

    project.write("clipwright.toml", CAST.replace("exclude", "exlude").replace("move =", "mvoe ="));
    project.build(&[]).refuses(&["`exclude`", "`move`"]);
}

#[test]
fn two_recipes_in_one_folder_keep_their_own_reports() {
    let project = Project::new("characters.hero = 'hero.glb'\nclips.idle = 'moves.glb::idle'");
    project.write("foes.toml", "characters.foe = 'hero.glb'\nclips.walk = 'moves.glb::walk'");
    let page = |recipe| project.build(&[recipe, "--json"]).exits(0).json()["page"].take();
    assert_eq!(
        [page("clipwright.toml"), page("foes.toml"), page("clipwright.toml")],
        ["build/report.html", "build/foes.report.html", "build/report.html"]
    );
    for recipe in ["clipwright.toml", "foes.toml"] {
        project.build(&[recipe, "--verify"]).exits(0);
    }
}

#[test]
fn the_console_ends_with_the_failures_and_the_page_links_them() {
    let project = cast();
    project.write("clipwright.toml", format!("{CAST}[criteria.limits]\nslide = 0"));
    let said = project.build(&[]).exits(1).stdout;
    let last = said.lines().rev().skip(1).take(2);
    assert!(last.into_iter().all(|line| line.contains("FAIL") && line.contains("slide")), "{said}");
    let page = project.text("build/report.html");
    assert!(page.find("class=\"grid\"").unwrap() < page.find("<h2>Failures").unwrap());
    let links: Vec<_> = page.split("href=\"#").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert!(links.len() > 7 && links.iter().all(|id| page.contains(&format!("id=\"{id}\""))), "{links:?}");
}

#[test]
fn init_casts_several_characters_and_gives_each_the_clips_of_its_kind() {
    let project = Project::bare();
    for name in ["horse.rest.glb", "hound.glb", "squire.rest.glb"] {
        fs::copy(demo_file(name), project.at(name)).unwrap();
    }
    let words = [
        "init",
        "hero.glb",
        "squire.rest.glb",
        "moves.glb",
        "hound.glb",
        "--character",
        "horse.rest.glb",
        "--json",
    ];
    let cast = clipwright(&project.0, words).exits(0).json()["characters"].take();
    let mut found = names(&cast);
    found.sort_unstable();
    assert_eq!(found, ["hero", "horse-rest", "squire-rest"]);
    let built = project.build(&["--json"]).exits(0).json()["characters"].take();
    for character in built.as_array().unwrap() {
        let source = if character["name"] == "horse-rest" { "hound.glb" } else { "moves.glb" };
        assert!(
            character["clips"]
                .as_array()
                .unwrap()
                .iter()
                .all(|clip| clip["source"].to_string().contains(source))
        );
        assert!(character["slots"]["walk"].is_string(), "{}", character["slots"]);
    }
}

#[test]
fn a_character_may_have_the_name_of_a_windows_device() {
    let project = Project::new("characters.con = 'hero.glb'\nclips.idle = 'moves.glb::idle'");
    assert_eq!(project.build(&["--json"]).exits(0).json()["characters"][0]["model"], json!("build/con_.glb"));
}
