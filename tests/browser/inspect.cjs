// usage: node inspect.cjs FILE
// Prints as JSON ktx-parse's container for a .ktx2, or gltf-validator's issues for a .glb.
const fs = require('node:fs');

async function main(path) {
  const bytes = new Uint8Array(fs.readFileSync(path));
  if (path.endsWith('.glb')) return (await require('gltf-validator').validateBytes(bytes)).issues;
  const { levels, ...header } = require('ktx-parse').read(bytes);
  const decodeText = (value) => (typeof value === 'string' ? value : Buffer.from(value).toString().replace(/\0$/, ''));
  return {
    ...header,
    keyValue: Object.fromEntries(Object.entries(header.keyValue).map(([key, value]) => [key, decodeText(value)])),
    levels: levels.map((level) => Buffer.from(level.levelData).toString('base64')),
  };
}

main(process.argv[2]).then((result) => console.log(JSON.stringify(result)));
