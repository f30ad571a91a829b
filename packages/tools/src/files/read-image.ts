import { messageOf, ToolError } from "@rein/core";
import type { Limits } from "@rein/settings";

export interface FittedImage {
  base64: string;
  /** The media type, which follows the content. */
  type: string;
  originalSize: number;
  dimensions: { originalWidth: number; originalHeight: number; displayWidth: number; displayHeight: number };
}

const JPEG_QUALITY = 80;
const SHRINK_STEP = 0.7;

/** Makes an image that every provider accepts. One that is refused would fail each later request too. */
export async function fitImage(bytes: Uint8Array, name: string, limits: Limits): Promise<FittedImage> {
  try {
    const { width, height, format } = await new Bun.Image(bytes).metadata();
    const fitted = (data: Uint8Array, type: string, display: { width: number; height: number }): FittedImage => ({
      base64: data.toBase64(),
      type: `image/${type}`,
      originalSize: bytes.length,
      dimensions: {
        originalWidth: width,
        originalHeight: height,
        displayWidth: display.width,
        displayHeight: display.height,
      },
    });
    const within = (source: Uint8Array, side: number): Bun.Image =>
      new Bun.Image(source).resize(side, side, { fit: "inside", withoutEnlargement: true });

    // Decoding it all is also the only proof that the file is sound.
    const lossless = within(bytes, limits.imageMaxSide).png({ compressionLevel: 3 });
    const png = await lossless.bytes();
    const longest = Math.max(width, height);
    if (longest <= limits.imageMaxSide && bytes.length <= limits.imageMaxBytes)
      return fitted(bytes, format, { width, height });
    if (png.length <= limits.imageMaxBytes) return fitted(png, "png", lossless);
    for (let side = Math.min(longest, limits.imageMaxSide); ; side = Math.ceil(side * SHRINK_STEP)) {
      const lossy = within(png, side).jpeg({ quality: JPEG_QUALITY });
      const jpeg = await lossy.bytes();
      if (jpeg.length <= limits.imageMaxBytes) return fitted(jpeg, "jpeg", lossy);
    }
  } catch (error) {
    throw new ToolError(
      `The image ${name} cannot be decoded (${messageOf(error)}). Convert it to a smaller PNG or JPEG.`,
    );
  }
}
