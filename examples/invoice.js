// Makes a PDF. pdf_route.mjs runs it, in the profile `documents`.
import { PDFDocument } from "pdf-lib";

export default async function ({ customer }) {
  const pdf = await PDFDocument.create();
  pdf.addPage().drawText(`Invoice for ${customer}`, { x: 50, y: 760, size: 24 });
  return pdf.save();
}
