// Babylon.js, with files from --target babylon.
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { CubeTexture } from '@babylonjs/core/Materials/Textures/cubeTexture.js';
import { Texture } from '@babylonjs/core/Materials/Textures/texture.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { SphericalHarmonics, SphericalPolynomial } from '@babylonjs/core/Maths/sphericalPolynomial.js';
import { CreateSphere } from '@babylonjs/core/Meshes/Builders/sphereBuilder.js';
import { Scene } from '@babylonjs/core/scene.js';
import '@babylonjs/core/Helpers/sceneHelpers.js';
import { canvas, eye, fieldOfView, markRendered, spheres } from './stage.js';

const scene = new Scene(new Engine(canvas, true));
scene.useRightHandedSystem = !location.search.includes('left-handed');

const environment = CubeTexture.CreateFromPrefilteredData('baked/babylon.dds', scene, null, false);
await new Promise((resolve) => environment.onLoadObservable.addOnce(resolve));
const { coefficients } = await (await fetch('baked/babylon.sh.json')).json();
environment.sphericalPolynomial = SphericalPolynomial.FromHarmonics(SphericalHarmonics.FromArray(coefficients));
scene.environmentTexture = environment;
scene.createDefaultSkybox(environment, true, 100, 0);

// Optional: Babylon.js has a built-in BRDF LUT.
const brdfLut = new Texture('baked/babylon-table.dds', scene, true, false);
brdfLut.wrapU = brdfLut.wrapV = Texture.CLAMP_ADDRESSMODE;
scene.environmentBRDFTexture = brdfLut;

/**
 * Converts a right-handed point to scene space, negating z if the scene is left-handed.
 * @param {import('./stage.js').Vector} point
 * @returns {Vector3}
 */
function toSceneSpace([x, y, z]) {
  return new Vector3(x, y, scene.useRightHandedSystem ? z : -z);
}

for (const { position, roughness, metalness } of spheres) {
  const sphere = CreateSphere('sphere', { diameter: 2, segments: 48 }, scene);
  sphere.position = toSceneSpace(position);
  sphere.material = Object.assign(new PBRMaterial('white', scene), { roughness, metallic: metalness });
}
const camera = new FreeCamera('camera', toSceneSpace(eye), scene);
camera.fov = fieldOfView * Math.PI / 180;
camera.setTarget(Vector3.Zero());
await scene.whenReadyAsync();
scene.render();
markRendered();
