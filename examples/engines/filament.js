// Filament, with files from --target filament.
import { SphereGeometry } from 'three';
import { canvas, eye, fieldOfView, markRendered, spheres } from './stage.js';

const globalScope = /** @type {any} */ (globalThis);
await new Promise((resolve) => globalScope.Filament.init(['baked/filament.ktx', 'baked/filament-sky.ktx'], resolve));
const { Filament } = globalScope; // Filament.init replaces the global.
const engine = Filament.Engine.create(canvas);
const scene = engine.createScene();

// createIblFromKtx1 parses the SH coefficients into shfloats, but does not apply them.
const ibl = engine.createIblFromKtx1('baked/filament.ktx');
scene.setIndirectLight(Filament.IndirectLight.Builder()
  .reflections(ibl.getReflectionsTexture())
  .irradianceSh(3, ibl.shfloats)
  .intensity(1)
  .build(engine));
scene.setSkybox(engine.createSkyFromKtx1('baked/filament-sky.ktx'));

/**
 * Encodes the spheres as glTF, because Filament's glTF loader has precompiled materials.
 * @returns {Uint8Array}
 */
function encodeSpheresAsGltf() {
  const geometry = new SphereGeometry(1, 96, 48); // three.js is used only for tessellation.
  const positions = geometry.attributes.position.array;
  const indices = geometry.index?.array ?? new Uint16Array();
  const arrays = [positions, indices].map((array) => new Uint8Array(array.buffer));
  return new TextEncoder().encode(JSON.stringify({
    asset: { version: '2.0' },
    buffers: arrays.map((bytes) => ({
      byteLength: bytes.length,
      uri: `data:application/octet-stream;base64,${btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))}`,
    })),
    bufferViews: arrays.map((bytes, buffer) => ({ buffer, byteLength: bytes.length })),
    accessors: [
      { bufferView: 0, componentType: 5126, type: 'VEC3', count: positions.length / 3, min: [-1, -1, -1], max: [1, 1, 1] },
      { bufferView: 1, componentType: 5123, type: 'SCALAR', count: indices.length },
    ],
    materials: spheres.map(({ roughness, metalness }) => (
      { pbrMetallicRoughness: { roughnessFactor: roughness, metallicFactor: metalness } })),
    meshes: spheres.map((_, material) => ({ primitives: [{ attributes: { POSITION: 0, NORMAL: 0 }, indices: 1, material }] })),
    nodes: spheres.map((sphere, mesh) => ({ mesh, translation: sphere.position })),
    scenes: [{ nodes: [...spheres.keys()] }],
  }));
}

const asset = engine.createAssetLoader().createAsset(encodeSpheresAsGltf());
await new Promise((resolve) => asset.loadResources(resolve));
scene.addEntities(asset.getEntities());

const camera = engine.createCamera(Filament.EntityManager.get().create());
camera.setProjectionFov(fieldOfView, 1, 0.1, 100, Filament.Camera$Fov.VERTICAL);
camera.lookAt(eye, [0, 0, 0], [0, 1, 0]);
camera.setExposureDirect(1);
const view = engine.createView();
view.setCamera(camera);
view.setScene(scene);
view.setViewport([0, 0, canvas.width, canvas.height]);
view.setColorGrading(Filament.ColorGrading.Builder().toneMapping(Filament.ColorGrading$ToneMapping.LINEAR).build(engine));
engine.createRenderer().render(engine.createSwapChain(), view);
markRendered();
