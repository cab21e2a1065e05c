//! Scenes by name, such as `city-1m`.

use std::fmt;
use std::rc::Rc;
use std::str::FromStr;

use octacull_reference::scenes::{self, Scene};

use super::Stage;
use crate::options::Size;

const SEED: u64 = 1;
const TINY_COUNT: usize = 3000;
const COUNTS: std::ops::RangeInclusive<usize> = 2..=20_000_000;
const SUFFIXES: [(&str, usize); 3] = [("m", 1_000_000), ("k", 1000), ("", 1)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Uniform,
    City,
    Giants,
}

const KINDS: [(&str, Kind); 3] = [
    ("uniform", Kind::Uniform),
    ("city", Kind::City),
    ("giants", Kind::Giants),
];

/// A kind of scene, at one count or at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pick {
    kind: Kind,
    count: Option<usize>,
}

impl Pick {
    /// The count of the seeded scene that a row's name begins with.
    pub(crate) fn count_in(row: &str) -> Option<usize> {
        row.split(' ').next()?.parse::<Self>().ok()?.count
    }
}

impl FromStr for Pick {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let (kind, count) = name
            .split_once('-')
            .map_or((name, None), |(k, c)| (k, Some(c)));
        let kind = KINDS.iter().find(|(name, _)| *name == kind);
        let kind = kind.ok_or("the scenes are uniform, city and giants")?.1;
        let count =
            count.map(|text| parse_count(text).ok_or("a count is from 2 to 20m, as in 250k"));
        Ok(Self {
            kind,
            count: count.transpose()?,
        })
    }
}

fn parse_count(text: &str) -> Option<usize> {
    let split = |&(suffix, scale): &(&str, usize)| Some((text.strip_suffix(suffix)?, scale));
    let (digits, scale) = SUFFIXES.iter().find_map(split)?;
    let count = digits.parse::<usize>().ok()?.checked_mul(scale)?;
    COUNTS.contains(&count).then_some(count)
}

/// A scene that may not have been made yet. It prints as its name.
#[derive(Clone)]
pub(crate) enum Source {
    Seeded(Kind, usize),
    Own(Rc<Stage>),
}

impl Source {
    /// The scenes that `picks` name, or that they leave of the `usual` ones: by kind, then by count.
    pub(crate) fn seeded(usual: &[&str], picks: &[Pick], size: Size) -> Vec<Self> {
        let usual = usual
            .iter()
            .map(|name| name.parse().expect("a scene's name"));
        let is_left = |it: &Pick| picks.is_empty() || picks.contains(&Pick { count: None, ..*it });
        let sized = |it: Pick| Pick {
            count: it.count.map(|count| {
                if size == Size::Tiny {
                    count.min(TINY_COUNT)
                } else {
                    count
                }
            }),
            ..it
        };
        let all = usual
            .filter(is_left)
            .map(sized)
            .chain(picks.iter().copied());
        let mut scenes = Vec::from_iter(all.filter_map(|it| Some((it.kind, it.count?))));
        scenes.sort_by_key(|&(kind, count)| (kind as u8, count));
        scenes.dedup();
        Vec::from_iter(
            scenes
                .into_iter()
                .map(|(kind, count)| Self::Seeded(kind, count)),
        )
    }

    pub(crate) fn count(&self) -> usize {
        match self {
            Self::Seeded(_, count) => *count,
            Self::Own(stage) => stage.boxes.len(),
        }
    }

    pub(crate) fn stage(&self) -> Rc<Stage> {
        let Scene { boxes, cameras } = match *self {
            Self::Seeded(Kind::Uniform, count) => scenes::uniform(count, SEED),
            Self::Seeded(Kind::City, count) => scenes::city(count, SEED),
            Self::Seeded(Kind::Giants, count) => scenes::giants(count, SEED),
            Self::Own(ref stage) => return stage.clone(),
        };
        Rc::new(Stage {
            boxes,
            cameras,
            unit: 1.0,
            file: None,
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Seeded(kind, count) => {
                let divides = |&(_, scale): &(_, usize)| count.is_multiple_of(scale);
                let (suffix, scale) = SUFFIXES.into_iter().find(divides).unwrap_or(("", 1));
                write!(f, "{}-{}{suffix}", KINDS[*kind as usize].0, count / scale)
            }
            Self::Own(stage) => f.write_str(stage.file.as_deref().unwrap_or_default()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(picks: &[&str], size: Size) -> Vec<String> {
        let picks = Vec::from_iter(picks.iter().map(|pick| pick.parse().unwrap()));
        let scenes = Source::seeded(&["city-1m", "uniform-100", "city-10k"], &picks, size);
        scenes.iter().map(Source::to_string).collect()
    }

    #[test]
    fn a_kind_narrows_the_usual_scenes_and_a_count_adds_one() {
        assert_eq!(
            names(&[], Size::Standard),
            ["uniform-100", "city-10k", "city-1m"]
        );
        assert_eq!(names(&[], Size::Tiny), ["uniform-100", "city-3k"]);
        assert_eq!(
            names(&["uniform", "giants-2000k"], Size::Tiny),
            ["uniform-100", "giants-2m"]
        );
    }

    #[test]
    fn a_bad_name_is_refused() {
        for name in [
            "",
            "town",
            "city-",
            "city-1",
            "city-21m",
            "city-99999999999999999m",
        ] {
            assert!(name.parse::<Pick>().is_err(), "{name}");
        }
    }
}
