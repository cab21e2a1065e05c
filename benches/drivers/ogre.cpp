// Ogre 1.12's OctreeSceneManager with no display, in one of two forms. Bare: an octree node for each
// box and nothing else, the least work that its octree allows. Stock: a scene node and a movable
// object for each. Either way, what is found visible only notes its number, and queues nothing.
#include <Ogre.h>
#include <OgreDefaultHardwareBufferManager.h>
#include <OgreOctreeNode.h>
#include <OgreOctreeSceneManager.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "pipe.h"

namespace {

using Ogre::Vector3;

constexpr uint32_t no_parent = UINT32_MAX;

struct Node {
    Vector3 position, half_size;
};

struct Bounds {
    Vector3 min, max;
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

class BareNode final : public Ogre::OctreeNode {
public:
    BareNode(Ogre::SceneManager* manager, uint32_t number, const Bounds& bounds)
        : OctreeNode(manager), number(number) {
        mWorldAABB.setExtents(bounds.min, bounds.max);
        mIsInSceneGraph = true;
    }

    void _addToRenderQueue(Ogre::Camera*, Ogre::RenderQueue*, bool, Ogre::VisibleObjectsBoundsInfo*) override {
        visible.push_back(number);
    }

private:
    uint32_t number;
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

// Takes the world's box and the octree's depth.
void set_world() {
    auto world = bench::receive<Bounds>().at(0);
    manager = new Manager({world.min, world.max}, bench::receive<uint32_t>().at(0));
    camera = manager->createCamera("camera");
}

// Zero where the C library does not tell.
uint64_t heap_bytes() {
#if __GLIBC__ == 2 && __GLIBC_MINOR__ >= 33
    auto heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#else
    return 0;
#endif
}

// Takes the boxes in the order to allocate them, and their numbers. Replies with the time and the bytes.
void build_bare() {
    auto boxes = bench::receive<Bounds>();
    auto numbers = bench::receive<uint32_t>();
    nodes.resize(boxes.size());
    uint64_t before = heap_bytes();
    bench::send(bench::time([&] {
        for (size_t at = 0; at < boxes.size(); at++) nodes[numbers[at]] = new BareNode(manager, numbers[at], boxes[at]);
        for (uint32_t number : numbers) manager->_updateOctreeNode(static_cast<BareNode*>(nodes[number]));
    }));
    bench::send(std::vector{heap_bytes() - before});
}

// Takes the nodes in the order to allocate them, and their parents. Replies with the time.
void build_stock() {
    auto boxes = bench::receive<Node>();
    auto parents = bench::receive<uint32_t>();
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

// Takes a depth, and makes the octree anew.
void set_depth() {
    int depth = bench::receive<uint32_t>().at(0);
    manager->setOption("Depth", &depth);
}

// Replies with the cell of each node's octant.
void octants() {
    std::vector<Bounds> cells;
    for (auto* node : nodes) {
        auto& cell = static_cast<Ogre::OctreeNode*>(node)->getOctant()->mBox;
        cells.push_back({cell.getMinimum(), cell.getMaximum()});
    }
    bench::send(cells);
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
    // Like the others, it has its planes ready-made.
    camera->getFrustumPlanes();
}

bench::Duration find_visible() {
    return bench::time([] {
        visible.clear();
        manager->_findVisibleObjects(camera, nullptr, false);
    });
}

// Reads a byte of each cache line of a buffer.
void flush_caches(size_t bytes) {
    static std::vector<char> buffer;
    if (buffer.size() < bytes) buffer.resize(bytes, 1);
    const volatile char* lines = buffer.data();
    for (size_t at = 0; at < bytes; at += 64) lines[at];
}

// Takes views, and how many bytes to pass through the caches before each. Replies with their time.
void cull() {
    auto views = bench::receive<View>();
    auto flush_bytes = bench::receive<uint32_t>().at(0);
    bench::Duration total{};
    for (auto& view : views) {
        aim(view);
        flush_caches(flush_bytes);
        total += find_visible();
    }
    bench::send(total);
}

// Takes the nodes to move, their new positions and a view. Replies with the times to move, update and cull.
void frame() {
    auto movers = bench::receive<uint32_t>();
    auto positions = bench::receive<Vector3>();
    aim(bench::receive<View>().at(0));

    auto move = bench::time([&] {
        for (size_t at = 0; at < movers.size(); at++) nodes[movers[at]]->setPosition(positions[at]);
    });
    auto update = bench::time([&] { manager->_updateSceneGraph(camera); });
    for (auto time : {move, update, find_visible()}) bench::send(time);
}

}  // namespace

int main() {
    (new Ogre::LogManager)->createLog("", true, false, true);
    new Ogre::Root("", "", "");
    // A camera cannot be made without these two.
    new Ogre::DefaultHardwareBufferManager;
    Ogre::MaterialManager::getSingleton().initialise();

    bench::serve({
        {"set world", set_world},
        {"build bare", build_bare},
        {"build stock", build_stock},
        {"set depth", set_depth},
        {"octants", octants},
        {"cull", cull},
        {"frame", frame},
        {"visible", [] { bench::send(visible); }},
    });
}
