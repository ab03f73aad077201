// irrlicht FILE                                      prints the mesh buffers as JSON, on the null driver
// irrlicht FILE OUT.png EYE TARGET UP FILM MODE      draws them with OpenGL: points are three numbers each
// Irrlicht's log goes to stderr.
#include <irrlicht/irrlicht.h>

#include <cstdio>
#include <cstdlib>
#include <string>

using namespace irr;

struct Log : IEventReceiver {
    bool OnEvent(const SEvent& event) override {
        if (event.EventType != EET_LOG_TEXT_EVENT) return false;
        fprintf(stderr, "%s\n", event.LogEvent.Text);
        return true;
    }
};

static void print(scene::IMeshBuffer* buffer) {
    const video::SMaterial& material = buffer->getMaterial();
    video::ITexture* texture = material.getTexture(0);
    printf("{\"texture\": \"%s\", \"vertices\": [", texture ? texture->getName().getPath().c_str() : "");
    auto* vertices = static_cast<video::S3DVertex*>(buffer->getVertices());
    for (u32 i = 0; i < buffer->getVertexCount(); i++) {
        const video::S3DVertex& v = vertices[i];
        printf("%s[%.9g,%.9g,%.9g,%g,%g,%g,%.9g,%.9g,%u,%u,%u,%u]", i ? "," : "", v.Pos.X, v.Pos.Y, v.Pos.Z, v.Normal.X,
               v.Normal.Y, v.Normal.Z, v.TCoords.X, v.TCoords.Y, v.Color.getRed(), v.Color.getGreen(),
               v.Color.getBlue(), v.Color.getAlpha());
    }
    printf("], \"indices\": [");
    for (u32 i = 0; i < buffer->getIndexCount(); i++) printf("%s%u", i ? "," : "", buffer->getIndices()[i]);
    printf("]}\n");
}

static core::vector3df point(char** numbers) { return {f32(atof(numbers[0])), f32(atof(numbers[1])), f32(atof(numbers[2]))}; }

static void draw(IrrlichtDevice* device, scene::IMesh* mesh, char** arguments) {
    scene::ISceneManager* scene = device->getSceneManager();
    scene::ISceneNode* node = scene->addMeshSceneNode(mesh);
    std::string mode = arguments[11];
    node->setMaterialFlag(video::EMF_LIGHTING, mode == "dark" || mode == "lit");
    node->setMaterialFlag(video::EMF_BILINEAR_FILTER, false);
    node->setMaterialFlag(video::EMF_BACK_FACE_CULLING, mode != "two-sided");
    if (mode == "mask") node->setMaterialType(video::EMT_TRANSPARENT_ALPHA_CHANNEL_REF);
    if (mode == "blend") node->setMaterialType(video::EMT_TRANSPARENT_ALPHA_CHANNEL);
    if (mode == "tint") node->setMaterialType(video::EMT_TRANSPARENT_VERTEX_ALPHA);
    if (mode == "lit") scene->addLightSceneNode()->setLightType(video::ELT_DIRECTIONAL);  // It shines along +Z.

    scene::ICameraSceneNode* camera = scene->addCameraSceneNode(nullptr, point(arguments + 1), point(arguments + 4));
    camera->setUpVector(point(arguments + 7));
    f32 film = atof(arguments[10]);
    camera->setProjectionMatrix(core::matrix4().buildProjectionMatrixOrthoLH(film, film, 0.05f, 1000), true);
    video::IVideoDriver* driver = device->getVideoDriver();
    for (int frame = 0; frame < 2; frame++) {
        device->run();
        driver->beginScene(true, true, video::SColor(255, 0, 0, 0));
        scene->drawAll();
        driver->endScene();
    }
    driver->writeImageToFile(driver->createScreenShot(), arguments[0]);
}

int main(int count, char** arguments) {
    Log log;
    SIrrlichtCreationParameters parameters;
    parameters.DriverType = count > 2 ? video::EDT_OPENGL : video::EDT_NULL;
    parameters.WindowSize = {128, 128};
    parameters.Doublebuffer = false;  // A screenshot reads the front buffer, which Mesa otherwise leaves black.
    parameters.Bits = 32;
    parameters.ZBufferBits = 24;
    parameters.EventReceiver = &log;
    parameters.LoggingLevel = ELL_WARNING;
    IrrlichtDevice* device = createDeviceEx(parameters);
    if (!device) return 1;
    scene::IAnimatedMesh* file = device->getSceneManager()->getMesh(arguments[1]);
    if (!file) return 1;
    scene::IMesh* mesh = file->getMesh(0);
    if (count > 2) draw(device, mesh, arguments + 2);
    else for (u32 i = 0; i < mesh->getMeshBufferCount(); i++) print(mesh->getMeshBuffer(i));
    device->drop();
}
