//! `clipwright sfx`.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::common::{clipwright, corpus};

/// A second of 24-bit stereo, with a decaying tone at each of `hits` seconds and a constant offset.
fn record(path: &Path, gain: f32, hits: &[f32], offset: f32) {
    let spec = hound::WavSpec {
        channels: 2,
        sample_rate: 48_000,
        bits_per_sample: 24,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer = hound::WavWriter::create(path, spec).unwrap();
    for frame in 0..48_000 {
        let since = hits.iter().map(|hit| frame as f32 / 48_000.0 - hit).filter(|&time| time >= 0.0);
        let wave: f32 = since.map(|time| (4000.0 * time).sin() * (-20.0 * time).exp()).sum();
        for pan in [1.0, 0.5] {
            writer
                .write_sample(((gain * pan * wave + offset).clamp(-1.0, 1.0) * 8_388_607.0) as i32)
                .unwrap();
        }
    }
    writer.finalize().unwrap();
}

#[track_caller]
fn assert_prepared(path: &Path) {
    let mut reader = hound::WavReader::open(path).unwrap();
    let spec = reader.spec();
    assert_eq!((spec.bits_per_sample, spec.sample_format), (16, hound::SampleFormat::Int));
    let levels: Vec<_> = reader.samples::<i16>().map(|s| f32::from(s.unwrap()).abs() / 32768.0).collect();
    let peak = levels.iter().copied().fold(0.0, f32::max);
    assert!((20.0 * peak.log10() + 1.0).abs() < 0.01, "{path:?}: peak {peak}");
    let onset = levels.iter().position(|&level| level > 0.1 * peak).unwrap() / usize::from(spec.channels);
    assert!(onset as f32 / (spec.sample_rate as f32) < 0.0005, "{path:?}: onset at frame {onset}");
    assert_eq!((levels[0], levels[levels.len() - 1]), (0.0, 0.0), "{path:?} clicks");
}

#[test]
fn takes_30_db_apart_come_out_alike_and_the_raw_files_stay() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    record(&dir.join("loud.wav"), 0.9, &[0.25], 0.0);
    record(&dir.join("soft é.v2.WAV"), 0.028, &[0.1], 0.02);
    let raw = fs::read(dir.join("loud.wav")).unwrap();
    let report = clipwright(dir, ["sfx", ".", "-o", "out/hits", "--rank", "8", "--json"]).exits(0).json();
    for (sound, onset) in report["sounds"].as_array().unwrap().iter().zip([250.0, 100.0]) {
        assert!((sound["onset_ms"].as_f64().unwrap() - onset).abs() < 0.2, "{sound}");
        assert_eq!(sound["flags"], json!([]));
    }
    for name in ["loud.wav", "soft é.v2.wav", "rank.wav"] {
        assert_prepared(&dir.join("out/hits").join(name));
    }
    assert_eq!(fs::read(dir.join("loud.wav")).unwrap(), raw);
    clipwright(dir, ["sfx", ".", "-o", "again", "--rank", "8", "--threads", "1"]).exits(0);
    assert!(
        fs::read(dir.join("again/rank.wav")).unwrap() == fs::read(dir.join("out/hits/rank.wav")).unwrap()
    );
}

#[test]
fn flaws_are_flagged_and_only_silence_fails() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    record(&dir.join("clipped.wav"), 4.0, &[0.1], 0.0);
    record(&dir.join("double.wav"), 0.5, &[0.1, 0.4], 0.0);
    let text = clipwright(dir, ["sfx", ".", "-o", "first"]).exits(0).stdout;
    assert!(text.contains("clipped.") && text.contains("at 100, 400 ms"), "{text}");
    record(&dir.join("silent.wav"), 0.0, &[], 0.0);
    let report = clipwright(dir, ["sfx", ".", "-o", "out", "--json"]).exits(1).json();
    let flags = [0, 1, 2].map(|sound| report["sounds"][sound]["flags"].clone());
    assert_eq!(flags, [json!(["clipped"]), json!(["multiple_hits"]), json!(["silent"])]);
    assert!(dir.join("out/double.wav").exists() && !dir.join("out/silent.wav").exists());
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    record(&dir.join("hit.wav"), 0.5, &[0.1], 0.0);
    let raw = fs::read(dir.join("hit.wav")).unwrap();
    for (name, bytes, word) in [
        ("empty.wav", &b""[..], "empty"),
        ("text.mp3", b"these are not samples", "not a sound"),
        ("cut.wav", &raw[..raw.len() / 2], "cut short"),
        ("lfs.ogg", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("HIT.flac", &raw, "would be written as"),
    ] {
        fs::write(dir.join(name), bytes).unwrap();
        clipwright(dir, ["sfx", "hit.wav", name, "-o", "out"]).refuses(&[name, word]);
    }
    clipwright(dir, ["sfx", "hit.wav", "-o", "out", "--rank", "0"]).refuses(&["1 to 200"]);
    assert!(!dir.join("out").exists());
    clipwright(dir, ["sfx", "hit.wav", "-o", ".", "--force"]).refuses(&["also an input"]);
    assert_eq!(fs::read(dir.join("hit.wav")).unwrap(), raw);
    clipwright(dir, ["sfx", "hit.wav", "-o", "out"]).exits(0);
    clipwright(dir, ["sfx", "hit.wav", "-o", "out"]).refuses(&["--force"]);
}

#[test]
fn real_hits_are_prepared_in_every_format() {
    let Some(corpus) = corpus() else { return };
    let dir = tempfile::tempdir().unwrap();
    for pattern in ["*.ogg", "derived/*.wav", "derived/*.mp3"] {
        let sounds = corpus.join("kenney-impact-sounds").join(pattern);
        let args = ["sfx", sounds.to_str().unwrap(), "-o", "out", "--force", "--json"];
        for sound in clipwright(&dir, args).exits(0).json()["sounds"].as_array().unwrap() {
            assert_eq!(sound["flags"], json!([]), "{sound}");
            assert_prepared(&dir.path().join(sound["output"].as_str().unwrap()));
        }
    }
}
