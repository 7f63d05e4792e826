// The scene that the pages share: three white spheres, with the camera at ?eye=x,y,z in right-handed, +Y-up space.

/** @typedef {[number, number, number]} Vector */

const query = new URLSearchParams(location.search);

export const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'));
export const eye = /** @type {Vector} */ ((query.get('eye') ?? '0,1,11').split(',').map(Number));
export const fieldOfView = 40;

/** @type {{position: Vector, roughness: number, metalness: number}[]} */
export const spheres = [
  { position: [-1.6, -1.6, -1.6], roughness: 0, metalness: 1 },
  { position: [0, 0, 0], roughness: 0.5, metalness: 1 },
  { position: [1.6, 1.6, 1.6], roughness: 1, metalness: 0 },
];

/** Adds the CSS class that the screenshot tests wait for. */
export function markRendered() {
  document.body.classList.add('rendered');
}
