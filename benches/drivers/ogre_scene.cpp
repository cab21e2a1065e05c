// Stock Ogre 1.12 with no display: a scene node and a movable object for each box, under the
// OctreeSceneManager. An object that is found visible only notes its number, and queues nothing.
#include <Ogre.h>
#include <OgreDefaultHardwareBufferManager.h>
#include <OgreOctreeSceneManager.h>

#include "pipe.h"

namespace {

using Ogre::Vector3;

constexpr uint32_t no_parent = UINT32_MAX;

struct Node {
    Vector3 position, half_size;
};

struct View {
    Vector3 eye, forward, up;
    float fov_y, aspect, near, far;
};

std::vector<uint32_t> visible;

class Box final : public Ogre::MovableObject {
public:
    Box(uint32_t number, Vector3 half_size)
        : number(number), bounds(-half_size, half_size), radius(half_size.length()) {}

    const Ogre::String& getMovableType() const override {
        static const Ogre::String type = "Box";
        return type;
    }
    const Ogre::AxisAlignedBox& getBoundingBox() const override { return bounds; }
    Ogre::Real getBoundingRadius() const override { return radius; }
    void _updateRenderQueue(Ogre::RenderQueue*) override { visible.push_back(number); }
    void visitRenderables(Ogre::Renderable::Visitor*, bool) override {}

private:
    uint32_t number;
    Ogre::AxisAlignedBox bounds;
    Ogre::Real radius;
};

// The debug drawer would be called for every visible node, so it is taken out.
struct Manager final : Ogre::OctreeSceneManager {
    Manager(Ogre::AxisAlignedBox world, int depth) : OctreeSceneManager("bench", world, depth) {
        removeListener(mDebugDrawer.get());
        mDebugDrawer.reset();
    }
};

// Never freed: taking a million nodes down is slower than the whole benchmark.
Manager* manager;
Ogre::Camera* camera;
std::vector<Ogre::SceneNode*> nodes;

// Takes the world's corners, the octree's depth, the nodes in the order to allocate them, and
// their parents.
void build() {
    auto world = bench::receive<Vector3>();
    auto depth = bench::receive<uint32_t>();
    auto boxes = bench::receive<Node>();
    auto parents = bench::receive<uint32_t>();

    manager = new Manager({world.at(0), world.at(1)}, depth.at(0));
    camera = manager->createCamera("camera");
    nodes.reserve(boxes.size());
    bench::send(bench::time([&] {
        for (uint32_t at = 0; at < boxes.size(); at++) {
            auto* parent = parents[at] == no_parent ? manager->getRootSceneNode() : nodes[parents[at]];
            nodes.push_back(parent->createChildSceneNode(boxes[at].position));
            nodes.back()->attachObject(new Box(at, boxes[at].half_size));
        }
        manager->_updateSceneGraph(camera);
    }));
}

void aim(const View& view) {
    Vector3 back = -view.forward.normalisedCopy();
    Vector3 right = view.up.crossProduct(back).normalisedCopy();
    camera->setPosition(view.eye);
    camera->setOrientation(Ogre::Quaternion(right, back.crossProduct(right), back));
    camera->setFOVy(Ogre::Radian(view.fov_y));
    camera->setAspectRatio(view.aspect);
    camera->setNearClipDistance(view.near);
    camera->setFarClipDistance(view.far);
}

// Takes the nodes to move, their new positions and a view. Answers with the times to move, update and cull.
void frame() {
    auto movers = bench::receive<uint32_t>();
    auto positions = bench::receive<Vector3>();
    aim(bench::receive<View>().at(0));

    auto move = bench::time([&] {
        for (size_t at = 0; at < movers.size(); at++) nodes[movers[at]]->setPosition(positions[at]);
    });
    auto update = bench::time([&] { manager->_updateSceneGraph(camera); });
    auto cull = bench::time([&] {
        visible.clear();
        manager->_findVisibleObjects(camera, nullptr, false);
    });
    for (auto time : {move, update, cull}) bench::send(time);
}

}  // namespace

int main() {
    (new Ogre::LogManager)->createLog("", true, false, true);
    new Ogre::Root("", "", "");
    // A camera cannot be made without these two.
    new Ogre::DefaultHardwareBufferManager;
    Ogre::MaterialManager::getSingleton().initialise();

    bench::serve({{"build", build}, {"frame", frame}, {"visible", [] { bench::send(visible); }}});
}
