//! Reads WAV, Ogg Vorbis, MP3 and FLAC, and writes 16-bit PCM WAV.

use std::io::Cursor;

use symphonia::core::errors::Error as AudioError;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

use crate::sound::Sound;
use crate::{Error, Result};

pub(crate) const EXTENSIONS: [&str; 6] = ["wav", "wave", "ogg", "oga", "mp3", "flac"];
/// Over all channels: ten minutes of stereo at 48 kHz.
const MAX_SAMPLES: usize = 57_600_000;
const RATES: std::ops::RangeInclusive<u32> = 4_000..=384_000;
const CONVERT: &str = "save it as WAV (PCM), Ogg Vorbis, MP3 or FLAC";

/// The format is told from the content.
pub(crate) fn decode(bytes: Vec<u8>) -> Result<Sound> {
    if bytes.is_empty() {
        return Err(Error::new("the file is empty", "download or export it again"));
    }
    let is_wav = bytes.starts_with(b"RIFF");
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let probe = symphonia::default::get_probe();
    let mut reader = probe
        .probe(&Default::default(), stream, Default::default(), Default::default())
        .map_err(|error| if is_wav { failed(error) } else { unknown() })?;
    let track = reader.default_track(TrackType::Audio).ok_or_else(unknown)?;
    let (id, promised) = (track.id, track.num_frames);
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or_else(unknown)?;
    let mut decoder =
        symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()).map_err(failed)?;

    let mut sound = Sound { rate: 0, channels: Vec::new() };
    let mut planes = Vec::<Vec<f32>>::new();
    loop {
        let packet = match reader.next_packet() {
            Ok(Some(packet)) if packet.track_id == id => packet,
            Ok(Some(_)) => continue,
            Ok(None) => break,
            // A WAV that was written to a pipe could not go back to fill in its length.
            Err(AudioError::IoError(_)) if is_wav && promised.is_none_or(|n| n > MAX_SAMPLES as u64) => break,
            Err(error) => return Err(failed(error)),
        };
        let audio = decoder.decode(&packet).map_err(failed)?;
        audio.copy_to_vecs_planar(&mut planes);
        if sound.channels.is_empty() {
            sound = Sound { rate: audio.spec().rate(), channels: vec![Vec::new(); planes.len()] };
        }
        if (sound.rate, sound.channels.len()) != (audio.spec().rate(), planes.len()) {
            return Err(Error::new("its sample rate or its channels change part way", CONVERT));
        }
        sound.channels.iter_mut().zip(&planes).for_each(|(channel, plane)| channel.extend(plane));
        if sound.channels.iter().map(Vec::len).sum::<usize>() > MAX_SAMPLES {
            let cause = "it holds more samples than ten minutes of stereo at 48 kHz";
            return Err(Error::new(cause, "cut the hit out of the recording first"));
        }
    }
    sound.channels.iter_mut().for_each(Vec::shrink_to_fit);
    checked(sound)
}

fn checked(sound: Sound) -> Result<Sound> {
    let cause = if sound.channels.first().is_none_or(Vec::is_empty) {
        "it holds no samples".to_owned()
    } else if !RATES.contains(&sound.rate) {
        format!("its sample rate, {} Hz, is outside {} to {} Hz", sound.rate, RATES.start(), RATES.end())
    } else if !sound.channels.iter().flatten().all(|sample| sample.abs() < 1e12) {
        "some of its samples are not numbers, or far too large".to_owned()
    } else {
        return Ok(sound);
    };
    Err(Error::new(cause, "export it again"))
}

fn unknown() -> Error {
    Error::new("the file is not a sound that clipwright reads, or its start is damaged", CONVERT)
}

fn failed(error: AudioError) -> Error {
    match error {
        AudioError::Unsupported(what) => {
            Error::new(format!("its encoding is not supported ({what})"), CONVERT)
        }
        AudioError::IoError(_) => Error::new("the file is cut short", "download or export it again"),
        error => Error::new(format!("the sound is damaged ({error})"), "download or export it again"),
    }
}

pub(crate) fn wav(sound: &Sound) -> Result<Vec<u8>> {
    let spec = hound::WavSpec {
        channels: sound.channels.len() as u16,
        sample_rate: sound.rate,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut bytes = Cursor::new(Vec::new());
    let written = hound::WavWriter::new(&mut bytes, spec).and_then(|mut writer| {
        for frame in 0..sound.frames() {
            for channel in &sound.channels {
                writer.write_sample((channel[frame] * 32768.0).round() as i16)?;
            }
        }
        writer.finalize()
    });
    written.map_err(|error| Error::new(format!("it does not fit in a WAV file ({error})"), "shorten it"))?;
    Ok(bytes.into_inner())
}
