// Irrlicht 1.8 on its null video driver, with a level and an octree scene node.

#include <irrlicht.h>

#include "pipe.h"

using namespace irr;
using core::vector3df;

namespace {

struct Camera {
    vector3df eye, forward, up;
    float fov_y, aspect, near, far;
};

class Engine {
public:
    Engine() {
        SIrrlichtCreationParameters parameters;
        parameters.DriverType = video::EDT_NULL;
        parameters.LoggingLevel = ELL_NONE;
        device = createDeviceEx(parameters);
        if (!device) bench::fail("Irrlicht does not start");
        scene = device->getSceneManager();
        video = device->getVideoDriver();

        // By default the loader deletes faces whose image it lacks. It reads its settings as a file.
        scene::quake3::Q3LevelLoadParameter settings;
        settings.cleanUnResolvedMeshes = 0;
        load(&settings, sizeof settings, "levelparameter.cfg");
    }

    // Takes a name and a map's bytes.
    void set_map() {
        map_name = bench::receive_text();
        map = bench::receive<char>();
    }

    // Replies with the time to load the map, then the world's triangles.
    void load_map() {
        scene::IAnimatedMesh* level = nullptr;
        bench::send(bench::time([&] { level = load(map.data(), map.size(), map_name.c_str()); }));
        if (!level) bench::fail("Irrlicht cannot load " + map_name);

        using namespace scene::quake3;
        uint64_t triangles = 0;
        for (auto kind : {E_Q3_MESH_GEOMETRY, E_Q3_MESH_ITEMS, E_Q3_MESH_UNRESOLVED}) {
            auto* part = level->getMesh(kind);
            for (u32 i = 0; i < part->getMeshBufferCount(); i++)
                triangles += part->getMeshBuffer(i)->getIndexCount() / 3;
        }
        bench::send(std::vector{triangles});
        // Left to pile up, its lightmaps would slow every later load.
        scene->getMeshCache()->removeMesh(level);
        video->removeAllTextures();
    }

    // Takes a count of buffers, then each one's positions and 16-bit indices.
    void set_mesh() {
        if (mesh) mesh->drop();
        mesh = new scene::SMesh;
        for (u32 left = bench::receive<u32>().at(0); left > 0; left--) {
            // The smallest kind of vertex, since a build copies them all.
            auto* buffer = new scene::SMeshBuffer;
            for (auto& position : bench::receive<vector3df>())
                buffer->Vertices.push_back({position, {}, {}, {}});
            for (u16 index : bench::receive<u16>()) buffer->Indices.push_back(index);
            buffer->recalculateBoundingBox();
            mesh->addMeshBuffer(buffer);
            buffer->drop();
        }
        mesh->recalculateBoundingBox();
    }

    // Takes the cameras. Each gets a node, so that none has to be aimed while the clock runs.
    void set_cameras() {
        for (auto* camera : cameras) camera->remove();
        cameras.clear();
        for (auto& given : bench::receive<Camera>()) {
            auto target = given.eye + given.forward * 1024;
            auto* camera = scene->addCameraSceneNode(nullptr, given.eye, target);
            camera->setUpVector(given.up);
            camera->setFOV(given.fov_y);
            camera->setAspectRatio(given.aspect);
            camera->setNearValue(given.near);
            camera->setFarValue(given.far);
            camera->updateAbsolutePosition();
            camera->render();
            cameras.push_back(camera);
        }
    }

    // Replies with the time to make an octree node of the mesh.
    void build() {
        if (node) node->remove();
        bench::send(bench::time([&] { node = scene->addOctreeSceneNode(mesh); }));
        // The node renders only after a frame has registered it.
        scene->drawAll();
    }

    // Replies with the triangles submitted for each camera, then the boxes that were searched.
    void count() {
        std::vector<u32> triangles;
        std::vector<core::aabbox3df> boxes;
        for (auto* camera : cameras) {
            video->beginScene();
            cull_for(camera);
            video->endScene();
            triangles.push_back(video->getPrimitiveCountDrawn());
            boxes.push_back(camera->getViewFrustum()->getBoundingBox());
        }
        bench::send(triangles);
        bench::send(boxes);
    }

    // Takes a number of passes over all cameras, and replies with their time.
    void cull() {
        u32 passes = bench::receive<u32>().at(0);
        auto pass = [&] {
            for (auto* camera : cameras) cull_for(camera);
        };
        // The other side has had the caches.
        pass();
        bench::send(bench::time([&] {
            for (u32 i = 0; i < passes; i++) pass();
        }));
    }

private:
    scene::IAnimatedMesh* load(void* bytes, size_t size, const char* name) {
        auto* file = device->getFileSystem()->createMemoryReadFile(bytes, s32(size), name);
        auto* loaded = scene->getMesh(file);
        file->drop();
        return loaded;
    }

    // The octree is private to its node, whose `render` fills the index lists and hands each to
    // the video driver. The null one only counts them.
    void cull_for(scene::ICameraSceneNode* camera) {
        scene->setActiveCamera(camera);
        node->render();
    }

    IrrlichtDevice* device;
    scene::ISceneManager* scene;
    video::IVideoDriver* video;
    std::string map_name;
    std::vector<char> map;
    scene::SMesh* mesh = nullptr;
    scene::ISceneNode* node = nullptr;
    std::vector<scene::ICameraSceneNode*> cameras;
};

}  // namespace

int main() {
    Engine engine;
    bench::serve({
        {"set map", [&] { engine.set_map(); }},
        {"load map", [&] { engine.load_map(); }},
        {"set mesh", [&] { engine.set_mesh(); }},
        {"set cameras", [&] { engine.set_cameras(); }},
        {"build", [&] { engine.build(); }},
        {"count", [&] { engine.count(); }},
        {"cull", [&] { engine.cull(); }},
    });
}
