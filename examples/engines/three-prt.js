// Relights a GLB from bake-prt with an environment from bake-sh. Both must have three SH bands.
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { canvas, eye, fieldOfView, markRendered } from './stage.js';

const gltf = await new GLTFLoader().loadAsync('baked/mesh.prt.glb');
/** @type {{coefficients: number[][]}} */
const shFile = await (await fetch('baked/sky.sh.json')).json();
const environment = new THREE.SphericalHarmonics3().fromArray(shFile.coefficients.flat());

/** @type {{transfer: ArrayLike<number>, colors: THREE.BufferAttribute}[]} */
const submeshes = [];
/** @type {THREE.Mesh<THREE.BufferGeometry, THREE.MeshStandardMaterial>[]} */
const meshes = [];
gltf.scene.traverse((node) => node instanceof THREE.Mesh && meshes.push(node));
for (const mesh of meshes) {
  
  const { meshes: meshIndex, primitives: primitiveIndex } = /** @type {{meshes: number, primitives: number}} */ (gltf.parser.associations.get(mesh));
  const baked = gltf.parser.json.meshes[meshIndex].primitives[primitiveIndex].extensions?.BAKE_transport;
  if (!baked) continue; // An occluder.
  const accessor = await gltf.parser.getDependency('accessor', baked.transfer);
  const geometry = mesh.geometry.clone(); // The loader shares it between primitives that have the same accessors.
  const colors = new THREE.BufferAttribute(new Float32Array(3 * geometry.attributes.position.count), 3);
  geometry.setAttribute('color', colors);
  const { color, map, side, alphaTest } = mesh.material;
  Object.assign(mesh, { geometry, material: new THREE.MeshBasicMaterial({ color, map, side, alphaTest, vertexColors: true }) });
  submeshes.push({ transfer: accessor.array, colors });
}

/**
 * Rotates the SH by sampling it at an icosahedron's vertices and reprojecting, which is exact for three bands.
 * @param {number} degrees Rotation about +Y, with the same sign as --rotate.
 * @returns {number[]} Nine RGB coefficients.
 */
function rotateEnvironment(degrees) {
  const rotated = new THREE.SphericalHarmonics3();
  const vertices = new THREE.IcosahedronGeometry().attributes.position;
  const direction = new THREE.Vector3(), radiance = new THREE.Vector3(), basis = Array(9).fill(0);
  for (let i = 0; i < vertices.count; i++) {
    environment.getAt(direction.fromBufferAttribute(vertices, i), radiance);
    THREE.SphericalHarmonics3.getBasisAt(direction.applyAxisAngle(THREE.Object3D.DEFAULT_UP, degrees * Math.PI / 180), basis);
    basis.forEach((value, k) => rotated.coefficients[k].addScaledVector(radiance, value * 4 * Math.PI / vertices.count));
  }
  return rotated.toArray();
}

const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
const bounds = new THREE.Box3().setFromObject(gltf.scene).getBoundingSphere(new THREE.Sphere());
const camera = new THREE.PerspectiveCamera(fieldOfView, 1, bounds.radius / 200, bounds.radius * 20);
camera.position.set(...eye).multiplyScalar(bounds.radius / 4).add(bounds.center);
camera.lookAt(bounds.center);
const slider = /** @type {HTMLInputElement} */ (document.querySelector('input'));

function renderFrame() {
  const coefficients = rotateEnvironment(slider.valueAsNumber);
  for (const { transfer, colors } of submeshes) {
    for (let i = 0; i < colors.array.length; i++) {
      const offset = 27 * Math.floor(i / 3), channel = i % 3;
      let sum = 0;
      for (let k = channel; k < 27; k += 3) sum += transfer[offset + k] * coefficients[k];
      colors.array[i] = Math.max(sum, 0);
    }
    colors.needsUpdate = true;
  }
  renderer.render(gltf.scene, camera);
}

slider.value = new URLSearchParams(location.search).get('turn') ?? '0';
slider.addEventListener('input', renderFrame);
renderFrame();
markRendered();
