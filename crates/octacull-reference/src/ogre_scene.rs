//! A scene graph in Ogre's manner.
