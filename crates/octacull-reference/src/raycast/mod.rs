//! What can really be seen: a ray through each pixel's centre, in `f64`.
//!
//! ```
//! use octacull_reference::raycast::{Picture, Triangle};
//! use octacull_reference::{Bounds, scenes};
//!
//! let streets = scenes::streets(4, 1);
//! let walls = Vec::from_iter(streets.buildings.iter().flat_map(Triangle::sides_of));
//! let picture = Picture::new(&streets.cameras[0], [160, 90], &walls);
//! assert!(picture.shows_box(&Bounds::EVERYTHING));
//! assert!(streets.props.iter().any(|prop| !picture.shows_box(prop)));
//! ```

mod picture;
mod ray;

pub use picture::Picture;
pub use ray::{Ray, Rays, Triangle};
