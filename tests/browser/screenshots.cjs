// usage: node screenshots.cjs CHROMIUM URL...   Writes 0.png, 1.png, ... and fails on any page or console error.
const { chromium } = require('playwright-core');

async function main([executablePath, ...urls]) {
  const browser = await chromium.launch({ executablePath, args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader'] });
  try {
    const page = await browser.newPage();
    const pageError = new Promise((_, reject) => {
      page.on('pageerror', reject);
      page.on('console', (message) => message.type() === 'error' && reject(new Error(message.text())));
    });
    for (const [index, url] of urls.entries()) {
      await Promise.race([pageError, page.goto(url).then(() => page.waitForSelector('.rendered', { timeout: 120000 }))]);
      await page.locator('canvas').screenshot({ path: `${index}.png` });
    }
  } finally {
    await browser.close();
  }
}

main(process.argv.slice(2));
