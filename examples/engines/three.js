// three.js r188 or later, with files from --target threejs.
import * as THREE from 'three';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import { canvas, eye, fieldOfView, markRendered, spheres } from './stage.js';

const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
const loader = new KTX2Loader().detectSupport(renderer);

/**
 * KTX2Loader returns an uncompressed cube map as a 2D texture, so this splits each mip level into six faces.
 * @param {string} url
 * @returns {Promise<THREE.CompressedCubeTexture>}
 */
async function loadCube(url) {
  const texture = await loader.loadAsync(url);
  const faces = [0, 1, 2, 3, 4, 5].map((face) => ({
    width: texture.image.width,
    height: texture.image.height,
    mipmaps: texture.mipmaps.map(({ data, width, height }) => (
      { width, height, data: data.subarray(face * data.length / 6, (face + 1) * data.length / 6) })),
  }));
  const cube = Object.assign(new THREE.CompressedCubeTexture(faces, texture.format, texture.type), {
    isPMREMTexture: true, // Already prefiltered.
    minFilter: texture.mipmaps.length > 1 ? THREE.LinearMipmapLinearFilter : THREE.LinearFilter,
  });
  cube.needsUpdate = true;
  return cube;
}

const scene = new THREE.Scene();
scene.environment = await loadCube('baked/three.ktx2');
scene.background = await loadCube('baked/three-sky.ktx2');

for (const { position, roughness, metalness } of spheres) {
  const sphere = new THREE.Mesh(new THREE.SphereGeometry(1, 96, 48), new THREE.MeshStandardMaterial({ roughness, metalness }));
  sphere.position.set(...position);
  scene.add(sphere);
}
const camera = new THREE.PerspectiveCamera(fieldOfView, 1, 0.1, 100);
camera.position.set(...eye);
camera.lookAt(0, 0, 0);
renderer.render(scene, camera);
markRendered();
