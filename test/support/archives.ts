import { crc32 } from "node:zlib";

/** `type` is tar's: "0" a file, "1" a hard link, "2" a link, "3" a device, "5" a folder. `size` is what the header claims. */
export interface Packed {
  name: string;
  text?: string;
  type?: string;
  target?: string;
  mode?: number;
  size?: number;
}

/** Written by hand, since no archiver would write the bad ones. Every member belongs to 1234:1234. */
export function tarOf(...members: Packed[]) {
  const blocks = members.flatMap(({ name, text = "", target = "", type = target ? "2" : "0", mode = 0o644, size }) => {
    const [header, data] = [Buffer.alloc(512), Buffer.from(text)];
    const octal = (value: number, at: number, width: number) =>
      header.write(value.toString(8).padStart(width, "0"), at);
    header.write(name);
    [mode, 1234, 1234].forEach((value, i) => octal(value, 100 + 8 * i, 7));
    [size ?? data.length, 1e9].forEach((value, i) => octal(value, 124 + 12 * i, 11));
    header.write(`        ${type}${target}`, 148);
    header.write("ustar\u000000", 257);
    octal(
      header.reduce((sum, byte) => sum + byte),
      148,
      6,
    );
    return [header, data, Buffer.alloc(-data.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

export function zipOf(...members: Packed[]) {
  const numbers = (...pairs: [number, number][]) =>
    Buffer.concat(pairs.map(([value, width]) => Buffer.from(new Uint32Array([value]).buffer, 0, width)));
  const [bodies, index] = [[] as Buffer[], [] as Buffer[]];
  let offset = 0;
  for (const { name, target, text = target ?? "", type, mode = 0o644, size } of members) {
    const [path, data] = [Buffer.from(name), Buffer.from(text)];
    const kind = target ? 0o120000 : type === "5" ? 0o40000 : 0o100000;
    const sizes = numbers([crc32(data), 4], [data.length, 4], [size ?? data.length, 4], [path.length, 2], [0, 2]);
    const common = Buffer.concat([numbers([10, 2], [0x800, 2], [0, 2], [0, 2], [0x5021, 2]), sizes]);
    const place = numbers([0, 4], [0, 2], [(kind | mode) * 0x10000, 4], [offset, 4]);
    bodies.push(Buffer.concat([numbers([0x04034b50, 4]), common, path, data]));
    index.push(numbers([0x02014b50, 4], [0x031e, 2]), common, place, path);
    offset += bodies.at(-1)!.length;
  }
  const [list, count] = [Buffer.concat(index), members.length];
  const end = numbers([0x06054b50, 4], [0, 4], [count, 2], [count, 2], [list.length, 4], [offset, 4], [0, 2]);
  return Buffer.concat([...bodies, list, end]);
}
