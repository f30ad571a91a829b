import { reject } from "./api-error.ts";
import { eachBlock, type RequestBody } from "./messages.ts";

const MEDIA_TYPES = ["image/jpeg", "image/png", "image/gif", "image/webp"];
const MAX_BASE64_BYTES = 10 * 1024 * 1024;
const MAX_IMAGES = 600;
const MANY_IMAGES = 20;

export async function checkImages(body: RequestBody): Promise<void> {
  const images = [...eachBlock(body).filter(([block]) => block.type === "image")];
  if (images.length > MAX_IMAGES) reject(`too many images: ${images.length} > ${MAX_IMAGES}`);
  const [maxSide, scope] = images.length > MANY_IMAGES ? [2000, " for many-image requests"] : [8000, ""];
  for (const [{ source }, blockPath] of images) {
    if (!source) reject(`${blockPath}.image.source: Field required`);
    if (source.type !== "base64") continue;
    const path = `${blockPath}.image.source.base64`;
    const { data = "", media_type: declared = "" } = source;
    if (!MEDIA_TYPES.includes(declared)) reject(`${path}.media_type: Input should be one of ${MEDIA_TYPES.join(", ")}`);
    if (data.length > MAX_BASE64_BYTES) {
      reject(`${path}: image exceeds 10 MB maximum: ${data.length} bytes > ${MAX_BASE64_BYTES} bytes`);
    }
    const { format, width, height } = await new Bun.Image(Buffer.from(data, "base64"))
      .metadata()
      .catch(() => reject(`${path}: Could not process image`));
    if (`image/${format}` !== declared)
      reject(`${path}.data: Image does not match the provided media type ${declared}`);
    if (Math.max(width, height) > maxSide) {
      reject(`${path}.data: At least one of the image dimensions exceed max allowed size${scope}: ${maxSide} pixels`);
    }
  }
}
