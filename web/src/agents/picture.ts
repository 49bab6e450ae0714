const SIDE_PX = 256;

export type Picture = { blob: Blob; url: string };

/** The middle square of an image, scaled down, so that any photo fits the server's limit and loses its metadata. */
export async function squarePicture(file: File): Promise<Picture> {
  const image = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is not a PNG, JPEG or WebP picture.`);
  });
  const side = Math.min(image.width, image.height);
  const canvas = new OffscreenCanvas(SIDE_PX, SIDE_PX);
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.imageSmoothingQuality = "high";
  context.drawImage(
    image,
    (image.width - side) / 2,
    (image.height - side) / 2,
    side,
    side,
    0,
    0,
    SIDE_PX,
    SIDE_PX,
  );
  const blob = await canvas.convertToBlob();
  return { blob, url: URL.createObjectURL(blob) };
}
